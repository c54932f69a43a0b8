"""Collectives over Gloo, which get copies of the tensors on the CPU."""

from __future__ import annotations

import functools
from typing import Any

import torch
from torch.utils._pytree import tree_leaves, tree_map

from frit.torch._backend import KEY, is_on_device, replacing_kernels

COLLECTIVES = """
    _allgather_base_ _reduce_scatter_base_ allgather_ allreduce_ allreduce_coalesced_ alltoall_base_
    barrier broadcast_ gather_ recv_ reduce_ scatter_ send
"""
C10D = torch.library.Library("c10d", "IMPL")


def _through_cpu(op: Any, /, *args: object, **kwargs: object) -> object:
    """The collective is over when this returns."""
    copies = {id(each): each.cpu() for each in tree_leaves(args) if is_on_device(each)}
    results = op(*tree_map(lambda each: copies.get(id(each), each), args), **kwargs)
    work = results[-1] if isinstance(results, tuple) else results
    torch.distributed.Work.unbox(work).wait()
    originals = {
        id(copies[id(each)]): each.copy_(copies[id(each)])
        for each in tree_leaves(args)
        if is_on_device(each)
    }
    return tree_map(lambda each: originals.get(id(each), each), results)


def register() -> None:
    if not torch.distributed.is_available():
        return
    with replacing_kernels():
        for name in COLLECTIVES.split():
            C10D.impl(
                name, functools.partial(_through_cpu, getattr(torch.ops.c10d, name).default), KEY
            )
