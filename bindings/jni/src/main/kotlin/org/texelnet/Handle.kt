package org.texelnet

/** Owns a native object. If it is closed while in use, as by another thread, its last user destroys it. */
internal class Handle(private val name: String, private val address: Long, private val destroy: (Long) -> Unit) :
    AutoCloseable {
    private var closed = false
    private var owners = 1

    fun <T> borrow(action: (Long) -> T): T {
        synchronized(this) {
            check(!closed) { "this $name is closed" }
            owners++
        }
        try {
            return action(address)
        } finally {
            release()
        }
    }

    override fun close() {
        val wasClosed = synchronized(this) { closed.also { closed = true } }
        if (!wasClosed) release()
    }

    private fun release() {
        if (synchronized(this) { --owners == 0 }) destroy(address)
    }
}

/** Native objects that are destroyed together, the last one first. */
internal class Owned : AutoCloseable {
    private val cleanups = mutableListOf<() -> Unit>()

    fun add(address: Long, destroy: (Long) -> Unit): Long {
        cleanups += { destroy(address) }
        return address
    }

    override fun close() = cleanups.asReversed().forEach { it() }
}
