package org.texelnet

import java.io.File

/** Takes the log: see [Texelnet.logSink]. */
public fun interface LogSink {
    public fun log(tag: String, message: String)
}

/** What holds for the whole process. Any thread may call it. */
public object Texelnet {
    /** The library's version, such as "1.0.0". */
    @JvmStatic
    public val version: String get() = Native.version()

    /** The names that [Options.backends] can list. */
    @JvmStatic
    public val backends: List<String> get() = Native.backends().split(':')

    /** Adds the backend in a plugin library or, given a folder, those in each of its libraries. */
    @JvmStatic
    public fun loadPlugin(path: File): Unit = Native.loadPlugin(path.path)

    /** Adds the backends in a file of `name:library` lines. */
    @JvmStatic
    public fun loadPluginConfig(file: File): Unit = Native.loadPluginConfig(file.path)

    /** Sets what is logged: "all", "" for nothing, or some of model, compilation, execution, backend and gl. */
    @JvmStatic
    public fun setLogTags(tags: String): Unit = Native.logTags(tags)

    /**
     * Takes the log, in place of logcat. It is called on the thread that logs, and must not call texelnet. An exception
     * that it throws is printed and dropped.
     */
    @JvmStatic
    @Volatile
    public var logSink: LogSink? = null
        @Synchronized set(sink) {
            field = sink
            Native.logToKotlin((sink != null).toFlag())
        }
}
