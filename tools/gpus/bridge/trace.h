// Writes what the driver does to the standard error, in order with the driver's own dumps. tracing.py reads it.
//
//   @link PROGRAM
//   @draw PROGRAM FRAGMENTS BLENDS TARGET_BYTES
//   @message TEXT                           a remark of the driver's, such as a shader's statistics
//   @fault KIND: TEXT                       a link error, a GL error or an incomplete framebuffer
#pragma once

// The function to call in place of the driver's of this name, or null if it is not traced.
void* traced_function(const char* name);
