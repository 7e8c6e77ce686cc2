package org.texelnet

/** Inputs and outputs answer to their own names, and to the aliases that a .tflite signature gives them. */
internal class Aliases(names: List<String>, aliases: List<String>) {
    private val ownNames = aliases.zip(names).filter { (alias, _) -> alias.isNotEmpty() && alias !in names }.toMap()

    fun ownName(name: String): String = ownNames[name] ?: name

    /** The same entries, which an alias finds too. */
    fun findIn(tensors: Map<String, Tensor>): Map<String, Tensor> = object : AbstractMap<String, Tensor>() {
        override val entries = tensors.entries

        override fun get(key: String) = tensors[ownName(key)]

        override fun containsKey(key: String) = ownName(key) in tensors
    }
}
