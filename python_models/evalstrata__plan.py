"""Validates the plan. Every other Python model comes later, so this one checks for the library."""

from typing import Any


def model(dbt: Any, session: Any) -> Any:
    settings = dbt.ref("evalstrata__settings")
    [(wanted, package_dir, _)] = settings.fetchall()
    try:
        from evalstrata import __version__ as installed
    except ImportError:
        installed = "not installed"
    if installed != wanted:
        raise RuntimeError(
            f"This dbt package needs the evalstrata library {wanted}, but that is {installed}. "
            f"In your project's folder, run: pip install ./{package_dir}"
        )
    from evalstrata.steps import plan

    return plan.validate(settings)
