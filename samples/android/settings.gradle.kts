pluginManagement {
    repositories {
        google()
        mavenCentral()
        gradlePluginPortal()
    }
}

dependencyResolutionManagement {
    repositories {
        google()
        mavenCentral()
    }
}

rootProject.name = "texelnet-camera"
include(":app", ":texelnet")
project(":texelnet").projectDir = file("../../bindings/jni")
