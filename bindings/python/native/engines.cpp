#include "arrays.hpp"
#include "frame_queue.hpp"
#include "gil.hpp"

namespace texelnet::python {
namespace {

using PyContext = OnGpu<Context>;
using Arrays = std::vector<Array>;

void bind_context(nb::module_& module) {
  using Loader = std::function<std::uintptr_t(const std::string&)>;
  nb::class_<PyContext>(module, "Context")
      .def_static("headless",
                  [](int api) { return new PyContext([=] { return Context::headless(static_cast<Api>(api)); }); })
      .def_static(
          "current",
          [](const Loader& loader) {
            std::function<void*(const char*)> find;
            if (loader) find = [&](const char* name) { return reinterpret_cast<void*>(loader(name)); };
            return new PyContext([&] { return Context::current(find); });
          },
          nb::arg().none())
      .def("abandon", [](const PyContext& context) { context.with(&Context::abandon); })
      .def("report", [](const PyContext& context) { return context.with(&Context::report); });
}

// Calling Python now and then also lets Ctrl-C, or the interpreter's exit, end a long build.
void set_progress(Options& options, const std::function<void(double)>& show) {
  options.progress([show](double done) {
    const nb::gil_scoped_acquire locked;
    end_if_exiting();
    show(done);
  });
}

void bind_options(nb::module_& module) {
  nb::class_<Options>(module, "Options")
      .def(nb::init<>())
      .def("copy", [](const Options& options) { return options; })
      .def("precision", enum_setter(&Options::precision))
      .def("sample", [](Options& options, const Arrays& inputs) { options.sample(to_tensors(inputs)); })
      .def("precision_choice", setter(&Options::precision_choice))
      .def("arithmetic", enum_setter(&Options::arithmetic))
      .def("limits", enum_setter(&Options::limits))
      .def("shape", setter(&Options::shape))
      .def(
          "state",
          [](Options& options, const std::string& output, const std::string& input,
             const std::optional<Array>& initial) {
            options.state(output, input, initial ? to_tensor(*initial) : Tensor());
          },
          nb::arg(), nb::arg(), nb::arg().none())
      .def("tune", setter(&Options::tune))
      .def("cache", [](Options& options, const nb::bytes& folder) { options.cache(path_of(folder)); })
      .def("progress", &set_progress)
      .def("hint", setter(&Options::hint))
      .def("restore_state", setter(&Options::restore_state))
      .def("frames_in_flight", setter(&Options::frames_in_flight))
      .def("wait_for_build", setter(&Options::wait_for_build))
      .def("backends", setter(&Options::backends))
      .def("threads", setter(&Options::threads));
}

void build(PyEngine* place, const Network& network, const PyContext* context, const Options& options) {
  new (place) PyEngine(
      [&] { return context != nullptr ? Engine(network, context->get(), options) : Engine(network, options); });
}

void bind_frame_queue(nb::module_& module) {
  using Sources = std::vector<AnySource>;
  using Targets = std::vector<Target>;
  nb::class_<FrameQueue>(module, "FrameQueue")
      .def(nb::init<int>())
      .def("submit",
           [](FrameQueue& queue, const nb::object& engine, Sources sources, Targets targets, bool gives_arrays) {
             return queue.submit(engine, {std::move(sources), std::move(targets), gives_arrays});
           })
      .def("poll",
           [](FrameQueue& queue) -> nb::object {
             std::optional<FrameQueue::Outputs> outputs = queue.poll();
             if (!outputs) return nb::none();
             return to_arrays(std::move(*outputs));
           })
      .def("wait", [](FrameQueue& queue) { return to_arrays(queue.wait()); })
      .def("run",
           [](FrameQueue& queue, const nb::object& engine, Sources sources, Targets targets, bool gives_arrays) {
             return to_arrays(queue.run(engine, {std::move(sources), std::move(targets), gives_arrays}));
           })
      .def("clear", &FrameQueue::clear);
}

// Calls a method that takes a frame's tensors.
template <auto method>
auto with_inputs(const PyEngine& held, const Arrays& inputs) {
  return held.with([&](Engine& engine) { return (engine.*method)(to_tensors(inputs)); });
}

}  // namespace

void bind_engines(nb::module_& module) {
  bind_context(module);
  bind_options(module);
  bind_frame_queue(module);
  nb::class_<PyEngine>(module, "Engine")
      .def("__init__", &build, nb::arg(), nb::arg().none(), nb::arg())
      .def("inputs", [](const PyEngine& engine) { return described(engine.get().inputs()); })
      .def("outputs", [](const PyEngine& engine) { return described(engine.get().outputs()); })
      .def("run", [](const PyEngine& engine,
                     const Arrays& inputs) { return to_arrays(with_inputs<&Engine::run>(engine, inputs)); })
      .def("verify", &with_inputs<&Engine::verify>)
      .def("profile", &with_inputs<&Engine::profile>)
      .def("reset_state", [](const PyEngine& engine) { engine.with(&Engine::reset_state); })
      .def("ready", [](const PyEngine& engine) { return engine.with(&Engine::ready); })
      .def("report", [](const PyEngine& engine) { return engine.with(&Engine::report); })
      .def("precision_choice", [](const PyEngine& engine) { return engine.get().precision_choice(); });
}

}  // namespace texelnet::python
