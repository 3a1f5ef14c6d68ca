"""Writes the workbooks in this folder. It needs openpyxl, XlsxWriter and LibreOffice's soffice."""

import shutil
import subprocess
import tempfile
from datetime import date, datetime, time, timedelta
from pathlib import Path

import openpyxl
import xlsxwriter
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.utils.datetime import CALENDAR_MAC_1904

FOLDER = Path(__file__).parent
# Each row's name, value and number format. xlsx.test.ts has the texts that they must give.
ROWS = [
    ("integer", 1234567890123456, "General"),
    ("fraction", 19.99, '#,##0.00 "days";[Red]-0.00'),
    ("percent", 0.075, "0.0%"),
    ("zeros", "007", "@"),
    ("text", ' a, "b" & <c>\né😀 ', "General"),
    ("boolean", False, "General"),
    ("date", date(2024, 2, 29), "d mmm yyyy"),
    ("midnight", datetime(2024, 3, 1), "yyyy-mm-dd hh:mm"),
    ("hidden time", datetime(2024, 3, 1, 23, 59, 59, 250000), "mm-dd-yy"),
    ("time", time(8, 30), "h:mm AM/PM"),
    ("duration", timedelta(hours=36, minutes=10), "[h]:mm:ss"),
    ("empty", None, "yyyy-mm-dd"),
]


def with_openpyxl(name, epoch=None, iso_dates=False, formula=42):
    book = openpyxl.Workbook(iso_dates=iso_dates)
    book.epoch = epoch or book.epoch
    sheet = book.active
    sheet.append(["id", "value"])
    for key, value, number_format in ROWS:
        sheet.append([key, value])
        sheet.cell(sheet.max_row, 2).number_format = number_format
    sheet.append(["rich", CellRichText("in ", TextBlock(InlineFont(b=True), "bold"))])
    sheet.append(["formula", formula])
    sheet.append(["error", "#DIV/0!" if formula == 42 else "=1/0"])
    book.save(FOLDER / name)


def with_xlsxwriter(name, **options):
    with xlsxwriter.Workbook(FOLDER / name, options) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "value"])
        for row, (key, value, number_format) in enumerate(ROWS, 1):
            sheet.write(row, 0, key)
            sheet.write(row, 1, value, book.add_format({"num_format": number_format}))
        sheet.write(row + 1, 0, "rich")
        sheet.write_rich_string(row + 1, 1, "in ", book.add_format({"bold": True}), "bold")
        for row, (key, formula, value) in enumerate([("formula", "=6*7", 42), ("error", "=1/0", "#DIV/0!")], row + 2):
            sheet.write(row, 0, key)
            sheet.write_formula(row, 1, formula, None, value)


def report(name):
    with xlsxwriter.Workbook(FOLDER / name) as book:
        hidden, chart = book.add_worksheet("Lookup"), book.add_chartsheet("Chart")
        sales, costs = book.add_worksheet("Sales"), book.add_worksheet("R&D")
        hidden.write_column("A1", ["id", 3])
        sales.activate()
        hidden.hide()
        bars = book.add_chart({"type": "bar"})
        bars.add_series({"values": "=Sales!$B$5:$B$6"})
        chart.set_chart(bars)
        sales.merge_range("B2:D2", "Sales\nby shop")
        sales.write_row("B4", ["id", "shop", "note"])
        sales.write_row("B5", [1, "North", "two\nlines"])
        sales.write_row("B6", [2, "South"])
        sales.write_row("B8", [2, None, "again"])
        sales.write("B10", "Source:\nthe tills")
        sales.write_blank("H20", None, book.add_format({"bold": True}))
        costs.write_row("A1", ["id", "cost"])
        costs.write_row("A2", [2, 9.5])


def with_libreoffice(source, name):
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["soffice", "--headless", "--convert-to", "xlsx", "--outdir", folder, FOLDER / source], check=True)
        shutil.move(Path(folder) / source, FOLDER / name)


with_openpyxl("openpyxl.xlsx")
with_openpyxl("openpyxl-1904.xlsx", epoch=CALENDAR_MAC_1904)
with_openpyxl("openpyxl-iso-dates.xlsx", iso_dates=True)
with_openpyxl("uncalculated.xlsx", formula="=6*7")
with_xlsxwriter("xlsxwriter.xlsx")
with_xlsxwriter("xlsxwriter-inline-1904.xlsx", constant_memory=True, date_1904=True)
with_libreoffice("uncalculated.xlsx", "libreoffice.xlsx")
report("report.xlsx")
