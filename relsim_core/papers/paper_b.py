"""The former name of `jamison`."""

from relsim_core.papers.jamison import basis_of, by_class, jamison_tables, strongest_first

__all__ = ["basis_of", "by_class", "paper_b_tables", "strongest_first"]


def paper_b_tables(task, *arguments, with_paper=False):  # type: ignore[no-untyped-def]
    return jamison_tables(task, *arguments, with_published=with_paper)
