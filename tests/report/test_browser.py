"""The HTML report as a real browser lays it out, on a desktop and on a phone."""

import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import auditor
from auditor.report import Style
from auditor.report.document import render_html

BROWSER = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
pytestmark = pytest.mark.skipif(BROWSER is None, reason="chromium is not installed")

EXAMPLES = Path(__file__).parents[2] / "examples"
WIDTHS = (1280, 360)
QUIET = """--headless --disable-gpu --disable-quic --no-first-run --disable-sync
    --disable-background-networking --disable-component-update"""
# The report allows no script, so it is measured from a page that frames it.
MEASURE = """
onload = async () => {
  const found = [];
  for (const frame of document.querySelectorAll("iframe")) {
    const page = frame.contentDocument, width = page.documentElement.clientWidth;
    const fonts = await page.fonts.load("1em 'Report Sans'");
    const all = [...page.querySelectorAll("section *:not(svg *)")];
    const texts = each => each.map(e => `${e.tagName} ${e.textContent.trim().slice(0, 60)}`);
    found.push({
      font: fonts.length > 0,
      sideways: page.documentElement.scrollWidth > width,
      outside: texts(all.filter(
        e => !e.closest(".scroll") && e.getBoundingClientRect().right > width + 1)),
      spilling: texts(all.filter(e => e.matches("td, th") && e.scrollWidth > e.clientWidth + 1)),
      narrowestChart: Math.min(...[...page.querySelectorAll("svg")].map(e => e.clientWidth)),
      sections: [...page.querySelectorAll("section")].filter(e => e.clientHeight).map(e => e.id),
    });
  }
  document.body.textContent = JSON.stringify(found);
};
"""


def laid_out(page, folder):
    frames = (f'<iframe width="{w}" srcdoc="{html.escape(page)}"></iframe>' for w in WIDTHS)
    host = folder / "host.html"
    host.write_text(f"<meta charset=utf-8><script>{MEASURE}</script>{''.join(frames)}", "utf-8")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    flags = [*QUIET.split(), *["--no-sandbox"] * is_root, f"--user-data-dir={folder / 'profile'}"]
    command = [BROWSER, *flags, "--virtual-time-budget=5000", "--dump-dom", host.as_uri()]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120).stdout
    return json.loads(html.unescape(re.search("<body>(.*)</body>", dom, re.DOTALL)[1]))


def test_every_section_fits_a_desktop_and_a_phone(tmp_path):
    table = pd.read_csv(EXAMPLES / "customers.csv")
    table["Attrition_Flag"] = np.where(table.age < 32, "Attrited Customer", "Existing Customer")
    table["lifetime_value"] = table.income * 7
    table = table.rename(columns={"basket_value": "Average_Basket_Value_In_The_Last_Twelve_Months"})
    result = auditor.audit(
        table,
        profile=["Attrition_Flag", "lifetime_value"],
        labels="channel",
        slices=9,
        sets={"behaviour": ["visits*", "Average*"]},
    )
    sections = ["summary", "segments", "slices", "classes", "sets", "data", "analyst", "record"]
    for layout in laid_out(render_html(result, Style()), tmp_path):
        assert layout.pop("narrowestChart") > 280
        sound = {"font": True, "sideways": False, "outside": [], "spilling": []}
        assert layout == sound | {"sections": sections}
