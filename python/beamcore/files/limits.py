"""The most that a file may hold. Each is checked before the memory is taken."""

MAX_UNPACKED_BYTES = 2 * 10**9
MAX_CELLS = 500_000_000
MAX_WORKBOOK_CELLS = 50_000_000


class TooLargeError(ValueError):
    """The file may be sound, but is past a limit."""


def require_unpackable(name: str, n_bytes: int) -> None:
    if n_bytes > MAX_UNPACKED_BYTES:
        raise TooLargeError(
            f"{name} unpacks to over {MAX_UNPACKED_BYTES // 10**9} GB, which is the limit for a "
            "compressed file. Unpack it, or save it as plain text."
        )


def require_holdable(name: str, n_cells: int) -> None:
    if n_cells > MAX_CELLS:
        raise TooLargeError(
            f"{name} has {n_cells:,} cells or more, and the limit is {MAX_CELLS:,}. "
            "Drop the rarest features, or merge them into a higher rank."
        )


def require_small_workbook(name: str, title: str, n_cells: int) -> None:
    if n_cells > MAX_WORKBOOK_CELLS:
        raise TooLargeError(
            f"{name} spans {n_cells:,} cells up to its sheet {title!r}, and the limit is "
            f"{MAX_WORKBOOK_CELLS:,}. Delete any stray cell far from the table, or save it as CSV."
        )
