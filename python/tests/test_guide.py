import re
from pathlib import Path


def test_the_guide_runs_as_a_notebook_would_run_it(request):
    guide = (request.config.rootpath / "docs/python.md").read_text()
    cells = re.findall(r"^```python\n(.*?)^```", guide, re.M | re.S)
    assert len(cells) >= 5
    names = {}
    for cell in cells:
        exec(cell, names)
    assert Path("capture-1/report.html").is_file()
