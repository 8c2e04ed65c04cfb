"""All that knows Numba's internals: how it builds the rules, and their machine-level helpers.

Left alone, Numba optimises and assembles every small rule again inside each of its callers, and
once more for every mix of integer widths and literals. Here a rule is lowered once, with 64-bit
integer arguments, and machine code is made only for the kernels that Python calls.

That leans on much of one Numba version. On any other, stock `njit` builds each rule. The results
are the same, and the first start is several times slower.
"""

import contextlib
import enum
import gc
import inspect
import operator
import os
import pickle
import platform
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import caching, cgutils, compiler, errors, imputils, serialize
from numba.core.typing import templates
from numba.extending import lower_builtin, models, register_model, typeof_impl

from .cache import KernelFile

Function = TypeVar("Function", bound=Callable[..., Any])
Lowering = Callable[[Any, Any, Any, Any], Any]

IS_COMPILING: bool = not numba.config.DISABLE_JIT
IS_TUNED = numba.version_info.short == (0, 68) and os.environ.get("GRIDFOUND_STOCK_NUMBA") != "1"
# Nothing allocates, and nothing raises for a division.
_OPTIONS: dict[str, Any] = {"_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"}
_WORD, _HALF = ir.IntType(64), ir.IntType(32)
_CACHE_LINE = 64
# A game's record ends with its history, which few steps touch.
_PREFETCHED_BYTES = 1792


def _widened(kind: Any) -> Any:
    kind = types.unliteral(kind)
    if isinstance(kind, types.Integer):
        return types.int64
    if isinstance(kind, types.BaseAnonymousTuple):
        return types.Tuple([_widened(part) for part in kind])
    return kind


def _register(function: Callable[..., Any], returns: Callable[..., Any], lower: Lowering) -> None:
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
                built[kinds] = (_build_fragment if IS_TUNED else _build_whole)(function, kinds)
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

    _register(function, returns, lower)


def _build_whole(function: Callable[..., Any], kinds: tuple[Any, ...]) -> Any:
    dispatcher = numba.njit(function, no_cpython_wrapper=True, **_OPTIONS)
    dispatcher.compile(kinds)
    return dispatcher.overloads[kinds]


def entry_point(function: Callable[..., Any], file: KernelFile) -> Any:
    """A dispatcher that releases the GIL, and keeps its machine code in `file`."""
    pipeline = _KernelPipeline if IS_TUNED else compiler.Compiler
    dispatcher = numba.njit(function, nogil=True, pipeline_class=pipeline, **_OPTIONS)
    dispatcher._cache = _Cache(file)
    return dispatcher


class _Cache(caching.NullCache):
    def __init__(self, file: KernelFile) -> None:
        self._file = file

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        target_context.refresh()
        build = (
            (str(sig), target_context.codegen().magic_tuple(), numba.__version__, np.__version__),
            (numba.config.BOUNDSCHECK, int(numba.config.OPT), IS_TUNED),
        )
        payload = self._file.read(build)
        return payload and compiler.CompileResult._rebuild(target_context, *pickle.loads(payload))

    def save_overload(self, sig: Any, cres: Any) -> None:
        if not cres.library.has_dynamic_globals:
            self._file.write(serialize.dumps(cres._reduce()))


# ---- Functions whose compiled form is a few instructions -----------------------------------------


def native(function: Function) -> Function:
    """`function` is the plain twin of the instructions that `_NATIVES` has under its name."""
    returned, lower = _NATIVES[function.__name__]
    _register(function, lambda *kinds: returned, lower)
    return function


def native_cast(function: Function, dtype: np.dtype[Any]) -> None:
    """`function` views the front of a flat array as one record."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, args[0]).data
        return builder.bitcast(data, context.get_value_type(signature.return_type))

    _register(function, lambda vector: numba.from_dtype(dtype), lower)


def _on_words(emit: Callable[..., Any]) -> tuple[Any, Lowering]:
    return types.int64, lambda context, builder, signature, args: emit(builder, *args)


def _lowest(builder: Any, word: Any) -> Any:
    return builder.cttz(word, cgutils.false_bit)


def _element(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.gep(data, [args[1]])


def _call(builder: Any, intrinsic: str, *args: Any) -> None:
    kind = ir.FunctionType(ir.VoidType(), [each.type for each in args])
    builder.call(cgutils.get_or_insert_function(builder.module, kind, intrinsic), args)


def _prefetch(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    start = _element(context, builder, signature, args)
    for offset in range(0, min(signature.args[0].dtype.size, _PREFETCHED_BYTES), _CACHE_LINE):
        address = cgutils.pointer_add(builder, start, offset, cgutils.voidptr_t)
        _call(builder, "llvm.prefetch.p0", address, _HALF(0), _HALF(3), _HALF(1))
    return context.get_dummy_value()


def _set_field(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    start = builder.bitcast(_element(context, builder, signature, args), _HALF.as_pointer())
    builder.store(builder.trunc(args[3], _HALF), builder.gep(start, [args[2]]))
    return context.get_dummy_value()


def _write_rows(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """One vector instruction serves a whole row, and 32 rows share 32-bit lanes."""
    width = signature.args[2].count
    halves, reals = ir.VectorType(_HALF, width), ir.VectorType(ir.FloatType(), width)

    def lanes(kind: Any, items: Any) -> Any:
        vector = kind(None)
        for index, item in enumerate(items):
            vector = builder.insert_element(vector, item, _HALF(index))
        return vector

    ones, twos, units = (cgutils.unpack_tuple(builder, each) for each in args[2:])
    unit = lanes(reals, (builder.fptrunc(each, reals.element) for each in units))
    start = context.make_array(signature.args[0])(context, builder, args[0]).data
    for first in map(_WORD, (0, 32)):
        planes = [
            lanes(halves, (builder.trunc(builder.lshr(each, first), _HALF) for each in sets))
            for sets in (ones, twos)
        ]
        left = builder.sub(args[1], first)
        rows = builder.select(builder.icmp_signed("<", left, _WORD(32)), left, _WORD(32))
        with cgutils.for_range(builder, rows) as loop:
            member = lanes(
                halves, [builder.shl(_HALF(1), builder.trunc(loop.index, _HALF))] * width
            )
            one, two = (
                builder.icmp_signed("!=", builder.and_(each, member), halves(None))
                for each in planes
            )
            row = builder.select(one, unit, reals(None))
            row = builder.select(two, builder.fadd(row, builder.fadd(unit, unit)), row)
            place = builder.mul(builder.add(first, loop.index), _WORD(width))
            builder.store(row, builder.bitcast(builder.gep(start, [place]), reals.as_pointer()), 4)
    return context.get_dummy_value()


def _add_atomically(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    address = _element(context, builder, signature, args)
    return builder.atomic_rmw("add", address, args[2], "acq_rel")


def pause_instruction(machine: str) -> tuple[Any, ...]:
    """What makes a waiting thread idle for some nanoseconds. ARM's own `yield` does not."""
    if machine.lower() in ("x86_64", "amd64"):
        return ("llvm.x86.sse2.pause",)
    return ("llvm.aarch64.isb", _HALF(15)) if machine.lower() in ("aarch64", "arm64") else ()


def _pause_and_read(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    if pause := pause_instruction(platform.machine()):
        _call(builder, *pause)
    return builder.load_atomic(_element(context, builder, signature, args), "acquire", 8)


class _Members(types.SimpleIteratorType):
    def __init__(self) -> None:
        super().__init__("members", types.int64)


@register_model(_Members)
class _MembersModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _WORD.as_pointer())


@lower_builtin("iternext", _Members)
@imputils.iternext_impl(imputils.RefType.UNTRACKED)
def _next_member(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    left = builder.load(args[0])
    result.set_valid(cgutils.is_not_null(builder, left))
    result.yield_(_lowest(builder, left))
    builder.store(builder.and_(left, builder.sub(left, _WORD(1))), args[0])


_NATIVES: dict[str, tuple[Any, Lowering]] = {
    "bit": _on_words(lambda b, member: b.shl(_WORD(1), b.and_(member, _WORD(63)))),
    "count": _on_words(lambda b, items: b.ctpop(items)),
    "lowest": _on_words(_lowest),
    "multiply_add": _on_words(lambda b, x, y, z: b.add(b.mul(x, y), z)),
    "shift_right": _on_words(lambda b, word, places: b.lshr(word, places)),
    "members": (_Members(), lambda _, b, signature, args: cgutils.alloca_once_value(b, args[0])),
    "prefetch": (types.none, _prefetch),
    "write_rows": (types.none, _write_rows),
    "set_field": (types.none, _set_field),
    "add_atomically": (types.int64, _add_atomically),
    "pause_and_read": (types.int64, _pause_and_read),
}


class _CodeClass(types.IntEnumClass):
    @property
    def member_type(self) -> Any:
        return types.int64


register_model(_CodeClass)(models.OpaqueModel)


def register_codes(base: type[enum.IntEnum]) -> None:
    """Compiled code reads the members of these enums as plain integers."""
    typeof_impl.register(type(base))(lambda value, context: _CodeClass(value, types.int64))
    typeof_impl.register(base)(lambda value, context: types.int64)


# ---- The tuned build -----------------------------------------------------------------------------

if IS_TUNED:
    from numba.core import codegen, compiler_machinery, lowering, registry
    from numba.core import typed_passes as typed
    from numba.core import untyped_passes as untyped
    from numba.np import arrayobj

    _DIVISIONS = {operator.floordiv: 0, operator.ifloordiv: 0, operator.mod: 1, operator.imod: 1}

    def _floor_divmod(b: Any, number: Any, divisor: Any, constant: int | None) -> tuple[Any, Any]:
        """As Python rounds, and with NumPy's zeros for a divisor of zero."""
        zero = _WORD(0)
        if constant and constant > 0 and constant.bit_count() == 1:
            places = _WORD(constant.bit_length() - 1)
            return b.ashr(number, places), b.and_(number, _WORD(constant - 1))
        is_zero = b.icmp_signed("==", divisor, zero)
        number, divisor = b.select(is_zero, zero, number), b.select(is_zero, _WORD(1), divisor)
        quotient, rest = b.sdiv(number, divisor), b.srem(number, divisor)
        against = b.select(b.icmp_signed("<", divisor, zero), b.neg(rest), rest)
        too_high = b.ashr(against, _WORD(63))
        return b.add(quotient, too_high), b.add(rest, b.and_(too_high, divisor))

    class _Lower(lowering.Lower):
        """Reaches a record's fields and a flat array's items with a tenth of the usual code."""

        def lower_expr(self, resty: Any, expr: Any) -> Any:
            if expr.op != "getattr" or not isinstance(resty, types.NestedArray):
                return super().lower_expr(resty, expr)
            record, model = self.typeof(expr.value.name), self.context.data_model_manager[resty]
            array = cgutils.get_null_value(model.get_value_type())
            start = cgutils.pointer_add(
                self.builder,
                self.loadvar(expr.value.name),
                record.offset(expr.attr),
                self.context.get_data_type(resty.dtype).as_pointer(),
            )
            size = resty.size // resty.nitems
            parts = {"data": start, "itemsize": _WORD(size), "nitems": _WORD(resty.nitems)}
            for name, values in (("shape", resty.shape), ("strides", resty.strides)):
                parts[name] = ir.Constant(ir.ArrayType(_WORD, len(values)), list(values))
            for name, value in parts.items():
                array = model.set(self.builder, array, value, name)
            return array

        def lower_binop(self, resty: Any, expr: Any, op: Any) -> Any:
            """Numba would first look for forms with constant operands, and divide with branches."""
            signature = self.fndesc.calltypes[expr]
            left, right = map(self._cast_var, (expr.lhs, expr.rhs), signature.args)
            if op in _DIVISIONS and signature.args == (types.int64, types.int64):
                divisor = getattr(self.typeof(expr.rhs.name), "literal_value", None)
                result = _floor_divmod(self.builder, left, right, divisor)[_DIVISIONS[op]]
            else:
                function = self.context.typing_context.resolve_value_type(op)
                typed = function.get_call_type(self.context.typing_context, signature.args, {})
                result = self.context.get_function(function, typed)(self.builder, (left, right))
            return self.context.cast(self.builder, result, signature.return_type, resty)

        def lower_getitem(self, resty: Any, expr: Any, value: Any, index: Any, sig: Any) -> Any:
            if (address := self._address(value, index)) is None:
                return super().lower_getitem(resty, expr, value, index, sig)
            kind = self.typeof(value.name)
            item = arrayobj.load_item(self.context, self.builder, kind, address)
            return self.context.cast(self.builder, item, kind.dtype, resty)

        def lower_setitem(self, target: Any, index: Any, value: Any, sig: Any) -> Any:
            if (address := self._address(target, index)) is None:
                return super().lower_setitem(target, index, value, sig)
            kind = self.typeof(target.name)
            item = self._cast_var(value, kind.dtype)
            return arrayobj.store_item(self.context, self.builder, kind, item, address)

        def _address(self, array: Any, index: Any) -> Any:
            """None leaves it to Numba. An index does not count from the end: see `jit`."""
            kind, builder = self.typeof(array.name), self.builder
            is_flat = isinstance(kind, types.Array) and (kind.ndim, kind.layout) == (1, "C")
            if not (is_flat and isinstance(self.typeof(index.name), types.Integer)):
                return None
            model, value = self.context.data_model_manager[kind], self.loadvar(array.name)
            place = self._cast_var(index, types.int64)
            if self.context.enable_boundscheck:
                length = builder.extract_value(model.get(builder, value, "shape"), 0)
                cgutils.do_boundscheck(self.context, builder, place, length)
            return builder.gep(model.get(builder, value, "data"), [place], inbounds=True)

    @compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
    class _Lowering(typed.BaseNativeLowering):
        _name = "gridfound_lowering"
        lowering_class = _Lower

    class _RulePipeline(compiler.CompilerBase):
        """Only the passes that rules need. They have no closures, lists or array expressions."""

        def define_pipelines(self) -> list[Any]:
            passes = compiler_machinery.PassManager("gridfound")
            for each in (
                untyped.TranslateByteCode,
                untyped.FixupArgs,
                untyped.IRProcessing,
                untyped.GenericRewrites,
                untyped.ReconstructSSA,
                typed.NopythonTypeInference,
                typed.PreLowerStripPhis,
                _Lowering,
                typed.NoPythonBackend,
            ):
                passes.add_pass(each)
            passes.finalize()
            self.state.type_annotation = None
            return [passes]

    class _KernelPipeline(_RulePipeline):
        def __init__(self, typing: Any, target: Any, library: Any, *rest: Any) -> None:
            library = _Program(target.codegen(), "kernel")
            library.enable_object_caching()
            super().__init__(typing, target, library, *rest)

        def compile_extra(self, function: Any) -> Any:
            with _without_collection():
                return super().compile_extra(function)

    @contextlib.contextmanager
    def _without_collection() -> Iterator[None]:
        """Compiling makes millions of objects that stay. Sweeping them would add a tenth."""
        was_on = gc.isenabled()
        gc.disable()
        try:
            yield
        finally:
            if was_on:
                gc.enable()

    def _build_fragment(function: Callable[..., Any], kinds: tuple[Any, ...]) -> Any:
        flags = compiler.Flags()
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        flags.nrt = flags.enable_pyobject = False
        flags.error_model = "numpy"
        typing, target = registry.cpu_target.typing_context, registry.cpu_target.target_context
        library = _Fragment(target.codegen(), function.__qualname__)
        return compiler.compile_extra(
            typing, target, function, kinds, None, flags, {}, library, _RulePipeline
        )

    class _Fragment(codegen.JITCodeLibrary):
        """One rule's unoptimised code, waiting to be linked into a kernel."""

        def _optimize_functions(self, module: Any) -> None:
            module.data_layout = self._codegen._data_layout

        def finalize(self) -> None:
            self._finalized = True

    class _Program(codegen.JITCodeLibrary):
        """A kernel with every rule that it reaches, optimised as a whole."""

        _optimize_functions = _Fragment._optimize_functions

        def finalize(self) -> None:
            self._linking_libraries: list[Any]
            reached = dict.fromkeys(self._linking_libraries)
            waiting = list(reached)
            rules: set[str] = set()
            while waiting:
                library = waiting.pop()
                if isinstance(library, _Fragment):
                    rules.update(function.name for function in library.get_defined_functions())
                    self._final_module.link_in(library._final_module, preserve=True)
                    fresh = dict.fromkeys(x for x in library._linking_libraries if x not in reached)
                    reached.update(fresh)
                    waiting += fresh
            for function in self._final_module.functions:
                if function.name in rules:
                    function.linkage = "internal"
            self._linking_libraries = [x for x in reached if not isinstance(x, _Fragment)]
            super().finalize()

        def _optimize_final_module(self) -> None:
            """One pass, not Numba's two: there are no reference counts to prune between them."""
            builder = self._codegen._pass_builder()
            builder.getModulePassManager().run(self._final_module, builder)
