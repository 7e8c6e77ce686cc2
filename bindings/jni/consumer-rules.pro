# Native code finds this class and its members by name, and registers every external function when it loads.
-keep class org.texelnet.Native { *; }
