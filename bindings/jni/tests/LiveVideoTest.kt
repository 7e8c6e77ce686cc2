package org.texelnet

import kotlin.math.cos
import kotlin.math.sin
import kotlin.test.Test
import kotlin.test.assertContentEquals
import kotlin.test.assertEquals
import kotlin.test.assertFailsWith
import kotlin.test.assertNull
import kotlin.test.assertTrue

class LiveVideoTest {
    private fun pair(first: Float, second: Float) = Tensor(listOf(2), floatArrayOf(first, second))

    private fun assertPair(first: Float, second: Float, actual: Tensor?) =
        assertContentEquals(floatArrayOf(first, second), actual?.toFloatArray())

    private fun refused(words: String, action: () -> Unit) =
        assertFailsWithCode(ErrorCode.INVALID_ARGUMENT, words, action)

    private fun sumAndDifference() = Network.build {
        val both = listOf(input("a", listOf(2)), input("b", listOf(2)))
        output("sum", layer("Add", both))
        output("difference", layer("Sub", both))
    }

    @Test
    fun keepsAndResetsState() = sumAndDifference().use { network ->
        Engine(network) { state("sum", "b", pair(10f, 20f)) }.use { engine ->
            assertEquals(listOf("a"), engine.inputs.map { it.name })
            assertPair(11f, 22f, engine.run(pair(1f, 2f))[0])
            assertTrue(engine.submit(Source.tensor(pair(1f, 2f)), Target.tensor()))
            val (sum, difference) = engine.take()
            assertNull(sum)
            assertPair(-10f, -20f, difference)
            engine.resetState()
            assertPair(11f, 22f, engine.run(pair(1f, 2f))[0])
        }
        Engine(network) { state("sum", "b") }.use { assertPair(1f, 2f, it.run(pair(1f, 2f))[0]) }
        refused("nonesuch") { Engine(network) { state("nonesuch", "b") } }
    }

    @Test
    fun growsAStateAtAnySize() {
        val appending = Network.build {
            val both = listOf(input("past", listOf(-1)), input("x", listOf(-1)))
            output("present", layer("Concat", both, mapOf("axis" to 0)))
        }
        val engine = appending.use {
            Engine(it) {
                state("present", "past")
                reserve["past"] = listOf(64)
                assertEquals(4, sizesKept)
                sizesKept = 2
            }
        }
        engine.use {
            it.writeState("past", pair(1f, 2f))
            it.run(pair(3f, 4f))
            val present = it.run(Tensor(listOf(3), floatArrayOf(5f, 6f, 7f)))[0]
            assertContentEquals(floatArrayOf(1f, 2f, 3f, 4f, 5f, 6f, 7f), present.toFloatArray())
            assertEquals(listOf(3), it.inputs[0].shape)
            it.truncateState(2)
            assertPair(1f, 2f, it.readState("past"))
        }
    }

    @Test
    fun aDecoderKeepsItsCache() {
        val network = Network.build {
            val both = listOf(input("past", listOf(-1, 2)), input("x", listOf(-1, 2)))
            val present = layer("Concat", both, mapOf("axis" to 0))
            output("present", present)
            output("logits", layer("Softmax", listOf(present), mapOf("axis" to 0)))
        }
        network.use { it.decoder(1) }.use { Engine(it) }.use { engine ->
            engine.run(Tensor(listOf(1, 2), floatArrayOf(9f, 0f)))
            engine.run(Tensor(listOf(1, 2), floatArrayOf(10f, 9f)))
            assertContentEquals(floatArrayOf(1f), engine.readOutput("top_tokens").toFloatArray())
        }
    }

    @Test
    fun goesByNameAndThenByPositionAgain() = sumAndDifference().use { Engine(it) }.use { engine ->
        assertPair(4f, 5f, engine.run(mapOf("b" to pair(1f, 2f), "a" to pair(5f, 7f)))["difference"])
        refused("[a, b]") { engine.run(mapOf("a" to pair(5f, 7f))) }

        val sources = listOf(Source.tensor(pair(1f, 2f)), Source.tensor(pair(5f, 7f)))
        sources.zip(listOf("b", "a")) { source, name -> source.name = name }
        assertTrue(engine.submit(sources, listOf(Target.tensor().apply { name = "difference" })))
        assertPair(4f, 5f, engine.take()[1])

        sources.forEach { it.name = null }
        refused("2 outputs") { engine.submit(sources, listOf(Target.tensor())) }
        assertTrue(engine.submit(sources, listOf(Target.discard(), Target.tensor())))
        assertPair(-4f, -5f, engine.take()[1])
    }

    @Test
    fun readsAnotherEnginesOutput() = GlContext.headless().use { context ->
        val (first, second) = sumAndDifference().use { network -> List(2) { Engine(network, context) } }
        second.use {
            val sources = listOf(Source.output(first, "sum"), Source.output(first, "difference"))
            first.use {
                first.run(pair(5f, 7f), pair(1f, 2f))
                assertTrue(second.submit(sources, emptyList()))
                assertPair(10f, 14f, second.take()[0])
            }
            assertFailsWith<IllegalStateException> { second.submit(sources, emptyList()) }
        }
        Unit
    }

    @Test
    fun composesLayersAndNetworks() {
        val composed = Network.build {
            val sizes = constant(Tensor(listOf(2), longArrayOf(2, 2)))
            val halves = layer("Split", listOf(input("x", listOf(4)), sizes), mapOf("axis" to 0), outputs = 2)
            val (sum, difference) = sumAndDifference().use { layer(it, halves) }
            output("leaky", layer("LeakyRelu", listOf(difference), mapOf("alpha" to 2f)))
            output("clipped", layer("Clip", listOf(sum, null, constant(Tensor(emptyList(), floatArrayOf(7f))))))
        }
        assertEquals(listOf("leaky", "clipped"), composed.outputNames)
        val x = Tensor(listOf(4), floatArrayOf(1f, 7f, 5f, 2f))
        val (leaky, clipped) = composed.use { Engine(it) }.use { it.run(x) }
        assertPair(-8f, 5f, leaky)
        assertPair(6f, 7f, clipped)
    }

    @Test
    fun refusesWhatCannotBeComposed() {
        lateinit var finished: NetworkBuilder
        lateinit var foreign: Value
        Network.build {
            finished = this
            foreign = input("x", listOf(2))
        }.close()
        assertFailsWith<IllegalStateException> { finished.output("y", foreign) }
        refused("another network") { Network.build { output("y", foreign) } }
        fun withAttribute(name: String, value: Any) =
            Network.build { output("y", layer("Gelu", listOf(input("x", listOf(2))), mapOf(name to value))) }
        refused("NaN") { withAttribute("alpha", Float.NaN) }
        refused("true") { withAttribute("alpha", true) }
        val odd = "a\"b\\"
        assertFailsWithCode(ErrorCode.UNSUPPORTED, odd) { withAttribute("approximate", odd).use { Engine(it) } }
    }

    @Test
    fun givesTrueLengthsThatMayBeZero() {
        val network = Network.build { output("places", layer("NonZero", listOf(input("x", listOf(2))))) }
        network.use { Engine(it) }.use { engine ->
            assertEquals(listOf(1, 2), engine.outputs[0].shape)
            assertContentEquals(floatArrayOf(1f), engine.run(pair(0f, 3f))[0].toFloatArray())
            assertTrue(engine.submit(Source.tensor(pair(0f, 0f))))
            val none = engine.take()[0]!!
            assertEquals(listOf(1, 0), none.shape)
            assertContentEquals(FloatArray(0), none.toFloatArray())
        }
    }

    @Test
    fun turnsByAnyAngle() {
        val source = Source.rgba(Picture(8, 8).bytes(), 8, 8).apply {
            rotation = 30.5f
        }
        val angle = Math.toRadians(30.5).toFloat()
        val t = source.transform(8, 8)
        assertClose(floatArrayOf(cos(angle), sin(angle)), t.copyOf(2), 1e-5f)
    }

    @Test
    fun averagesWhenItShrinks() = copyEngine(listOf(1, 3, 1, 1)).use { engine ->
        val source = Source.rgba(Picture(8, 1) { x, _, _ -> if (x < 2) 255 else 0 }.bytes(), 8, 1)
        for ((isAntialiased, expected) in listOf(true to 0.25f, false to 0f)) {
            assertTrue(engine.submit(source.apply { antialias = isAntialiased }))
            assertClose(FloatArray(3) { expected }, engine.take()[0]!!.toFloatArray())
        }
    }

    @Test
    fun blendsAMaskOverATexture() = inWindow(1, 1) {
        val under = Picture(4, 4) { _, _, _ -> 55 }.texture()
        val mask = Picture(4, 4) { x, _, _ -> 51 * x }
        val target = Target.texture(under, 4, 4).apply {
            channel = 0
            blend = true
        }
        val engine = GlContext.current().use { copyEngine(mask.shape, it) }
        engine.use { it.submit(Source.tensor(mask.tensor()), target) }
        assertClose(Picture(4, 4) { x, _, _ -> 55 + 40 * x }.floats(), readTexture(under, 4, 4).floats())
    }
}
