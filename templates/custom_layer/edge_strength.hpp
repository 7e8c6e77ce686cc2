#pragma once

#include <texelnet/texelnet.hpp>

// How steeply each channel changes towards the pixels to the right and below, times `gain`. The output is one pixel
// narrower and shorter than the input.
texelnet::Layer edge_strength(float gain);
