"""Validates the plan. Every other Python model comes later, so this one checks for the library."""

import json
import os
from pathlib import Path
from typing import Any


def model(dbt: Any, session: Any) -> Any:
    settings = dbt.ref("evalstrata__settings")
    [(wanted, package_dir, described)] = settings.fetchall()
    try:
        from evalstrata import __version__ as installed
    except ImportError:
        installed = "not installed"
    if installed != wanted:
        # `dbt deps` brings the library's source. The copy that `evalstrata deps` makes has none.
        if Path(json.loads(described)["project_dir"], package_dir, "pyproject.toml").exists():
            fix = f"In your project's folder, run: pip install {os.path.join('.', package_dir)}"  # noqa: PTH118
        elif installed == "not installed":
            fix = "Install its wheel or git URL with pip where dbt is installed, then run: evalstrata deps"
        else:
            fix = "In your project's folder, run: evalstrata deps"
        raise RuntimeError(f"This dbt package needs the evalstrata library {wanted}, but that is {installed}. {fix}")
    from evalstrata.steps import plan

    return plan.validate(settings)
