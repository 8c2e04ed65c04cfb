"""How Numba builds the rules.

Left alone, Numba optimises and assembles every small rule again inside each of its callers, and
once more for every mix of integer widths and literals. Here a rule is lowered once, with 64-bit
integer arguments, and machine code is made only for the kernels that Python calls.
"""

import inspect
from collections.abc import Callable
from typing import Any

import numba
from numba import types
from numba.core import codegen, compiler, errors, imputils, registry
from numba.core.typing import templates
from numba.extending import lower_builtin

Lowering = Callable[[Any, Any, Any, Any], Any]


def _widened(kind: Any) -> Any:
    kind = types.unliteral(kind)
    if isinstance(kind, types.Integer):
        return types.int64
    if isinstance(kind, types.BaseAnonymousTuple):
        return types.Tuple([_widened(part) for part in kind])
    return kind


def register_native(
    function: Callable[..., Any], returns: Callable[..., Any], lower: Lowering
) -> None:
    """Give compiled calls of `function` a return type, from its argument types, and a body."""
    parameters = inspect.signature(function)

    class Template(templates.AbstractTemplate):
        key = staticmethod(function)

        def generic(self, args: Any, kws: Any) -> Any:
            bound = parameters.bind(*args, **kws)
            bound.apply_defaults()
            kinds = [
                _widened(value if isinstance(value, types.Type) else numba.typeof(value))
                for value in bound.arguments.values()
            ]
            return templates.signature(returns(*kinds), *kinds).replace(pysig=parameters)

    templates.infer_global(function, types.Function(Template))
    lower_builtin(function, types.VarArg(types.Any))(lower)


def register_rule(function: Callable[..., Any]) -> None:
    built: dict[tuple[Any, ...], Any] = {}

    def returns(*kinds: Any) -> Any:
        if kinds not in built:
            try:
                built[kinds] = _build_fragment(function, kinds)
            except errors.NumbaError as error:
                # Numba retries failed calls at every depth, which would take exponential time.
                built[kinds] = error
        if isinstance(built[kinds], Exception):
            raise built[kinds]
        return built[kinds].signature.return_type

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        result = built[tuple(signature.args)]
        context.add_linking_libs([result.library])
        return imputils.user_function(result.fndesc, ())(context, builder, signature, args)

    register_native(function, returns, lower)


def _build_fragment(function: Callable[..., Any], kinds: tuple[Any, ...]) -> Any:
    flags = compiler.Flags()
    flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
    flags.nrt = False
    flags.error_model = "numpy"
    flags.enable_pyobject = False
    target = registry.cpu_target
    library = _Fragment(target.target_context.codegen(), function.__qualname__)
    return compiler.compile_extra(
        target.typing_context, target.target_context, function, kinds, None, flags, {}, library
    )


class _Fragment(codegen.JITCodeLibrary):
    """One rule's unoptimised code, waiting to be linked into a kernel."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def finalize(self) -> None:
        self._finalized = True


class _Program(codegen.JITCodeLibrary):
    """A kernel with every rule that it reaches, optimised as a whole."""

    def finalize(self) -> None:
        self._linking_libraries: list[Any]
        reached = dict.fromkeys(self._linking_libraries)
        waiting = list(reached)
        rules: list[str] = []
        while waiting:
            library = waiting.pop()
            if isinstance(library, _Fragment):
                rules += [function.name for function in library.get_defined_functions()]
                self._final_module.link_in(library._final_module, preserve=True)
                fresh = dict.fromkeys(x for x in library._linking_libraries if x not in reached)
                reached.update(fresh)
                waiting += fresh
        for function in self._final_module.functions:
            if function.name in rules:
                function.linkage = "internal"
        self._linking_libraries = [x for x in reached if not isinstance(x, _Fragment)]
        super().finalize()


class _Pipeline(compiler.Compiler):
    def __init__(self, typing: Any, target: Any, library: Any, *rest: Any) -> None:
        library = _Program(target.codegen(), "kernel")
        library.enable_object_caching()
        super().__init__(typing, target, library, *rest)


def entry_point(function: Callable[..., Any]) -> Any:
    """A dispatcher that releases the GIL and allocates nothing."""
    options: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"}
    return numba.njit(function, nogil=True, pipeline_class=_Pipeline, **options)
