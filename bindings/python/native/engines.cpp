#include "arrays.hpp"
#include "gil.hpp"
#include "module.hpp"

namespace texelnet::python {
namespace {

using PyContext = OnGpu<Context>;
using PyEngine = OnGpu<Engine>;
using Arrays = std::vector<Array>;

// A source, or an engine and the name of its output.
using Lent = std::tuple<PyEngine*, std::string>;
using Sources = std::vector<std::variant<Source, Lent>>;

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
      .def("sample", [](Options& options, const Arrays& inputs) { options.sample(to_tensors(inputs)); })
      .def("precision_choice", setter(&Options::precision_choice))
      .def("set", setter(&Options::set))
      .def("shape", setter(&Options::shape))
      .def("reserve", setter(&Options::reserve))
      .def(
          "state",
          [](Options& options, const std::string& output, const std::string& input,
             const std::optional<Array>& initial) {
            options.state(output, input, initial ? to_tensor(*initial) : Tensor());
          },
          nb::arg(), nb::arg(), nb::arg().none())
      .def("cache", [](Options& options, const nb::bytes& folder) { options.cache(path_of(folder)); })
      .def("progress", &set_progress)
      .def("hint", setter(&Options::hint))
      .def("backends", setter(&Options::backends));
}

void build(PyEngine* place, const Network& network, const PyContext* context, const Options& options) {
  new (place) PyEngine(
      [&] { return context != nullptr ? Engine(network, context->get(), options) : Engine(network, options); });
}

// Calls a method that takes a frame's sources and targets.
template <auto method>
auto with_ends(const PyEngine& held, const Sources& given, const std::vector<Target>& targets) {
  return held.with([&](Engine& engine) {
    std::vector<Source> sources(given.size());
    for (std::size_t i = 0; i < sources.size(); ++i) {
      if (const Lent* lent = std::get_if<Lent>(&given[i])) {
        sources[i].output(std::get<PyEngine*>(*lent)->get(), std::get<std::string>(*lent));
      } else {
        sources[i] = std::get<Source>(given[i]);
      }
    }
    return (engine.*method)(sources, targets);
  });
}

using Submit = bool (Engine::*)(const std::vector<Source>&, const std::vector<Target>&);

nb::object poll_frame(const PyEngine& engine) {
  std::optional<std::vector<Tensor>> outputs = engine.with(&Engine::poll);
  return outputs ? nb::object(to_arrays(std::move(*outputs))) : nb::none();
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

  nb::class_<PyEngine>(module, "Engine")
      .def("__init__", &build, nb::arg(), nb::arg().none(), nb::arg())

      .def("outputs", [](const PyEngine& engine) { return described(engine.with(&Engine::outputs)); })
      .def("run", [](const PyEngine& engine,
                     const Arrays& inputs) { return to_arrays(with_inputs<&Engine::run>(engine, inputs)); })
      .def("run_frame",
           [](const PyEngine& engine, const Sources& sources, const std::vector<Target>& targets) {
             return to_arrays(with_ends<&Engine::run_frame>(engine, sources, targets));
           })
      .def("submit", &with_ends<static_cast<Submit>(&Engine::submit)>)
      .def("poll", &poll_frame)
      .def("wait", [](const PyEngine& engine) { return to_arrays(engine.with(&Engine::wait)); })
      .def("verify", &with_inputs<&Engine::verify>)
      .def("profile", &with_inputs<&Engine::profile>)
      .def("reset_state", [](const PyEngine& engine) { engine.with(&Engine::reset_state); })
      .def("read_output",
           [](const PyEngine& held, const std::string& output) {
             return to_array(held.with([&](Engine& engine) { return engine.read_output(output); }));
           })
      .def("read_state",
           [](const PyEngine& held, const std::string& input) {
             return to_array(held.with([&](Engine& engine) { return engine.read_state(input); }));
           })
      .def("write_state",
           [](const PyEngine& held, const std::string& input, const Array& value) {
             held.with([&](Engine& engine) { engine.write_state(input, to_tensor(value)); });
           })
      .def("truncate_state",
           [](const PyEngine& held, std::int64_t length) {
             held.with([&](Engine& engine) { engine.truncate_state(length); });
           })
      .def("ready", [](const PyEngine& engine) { return engine.with(&Engine::ready); })
      .def("report", [](const PyEngine& engine) { return engine.with(&Engine::report); })
      .def("precision_choice", [](const PyEngine& engine) { return engine.get().precision_choice(); });
}

}  // namespace texelnet::python
