// Prints the JSON of the metadata of the .tflite model on its standard input.

#include <iostream>
#include <iterator>
#include <texelnet/tflite.hpp>

int main() {
  const std::string bytes(std::istreambuf_iterator<char>(std::cin), {});
  std::cout << texelnet::tflite_metadata(std::as_bytes(std::span(bytes))) << '\n';
}
