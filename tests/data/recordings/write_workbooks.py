"""Writes the simulated workbooks `dated.*` with openpyxl, xlwt and odfpy. Run it in this folder.

Each has two rows of titles with merged cells, and three dates that pass midnight. A second sheet has times of day.
"""

from datetime import datetime, timedelta

import openpyxl
import xlwt
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import CoveredTableCell, Table, TableCell, TableRow

MOMENTS = [datetime(2024, 2, 29, 23, 59, 59, 980000) + timedelta(milliseconds=20 * k) for k in range(3)]
TITLES = ["Time", "Force", "Length", "Force", "Length"]
VALUES = [[1.125, 2, 3, 4], ["0,25", 2, 3, 4], [1.5, 2, 3, 4]]

book = openpyxl.Workbook()
sheet = book.active
for row in [[None, "Cell A", None, "Cell B"], TITLES] + [[moment, *row] for moment, row in zip(MOMENTS, VALUES)]:
    sheet.append(row)
sheet.merge_cells("B1:C1")
sheet.merge_cells("D1:E1")
sheet = book.create_sheet("Clock")
for moment, row in zip(MOMENTS, VALUES):
    sheet.append([moment.time(), *row])
book.save("dated.xlsx")

book = xlwt.Workbook()
dated, clock = book.add_sheet("Sheet"), book.add_sheet("Clock")
dated.write_merge(0, 0, 1, 2, "Cell A")
dated.write_merge(0, 0, 3, 4, "Cell B")
for column, title in enumerate(TITLES):
    dated.write(1, column, title)
for k, (moment, row) in enumerate(zip(MOMENTS, VALUES)):
    days = (moment - datetime(1899, 12, 30)) / timedelta(days=1)
    dated.write(k + 2, 0, days, xlwt.easyxf(num_format_str="yyyy-mm-dd hh:mm:ss.000"))
    clock.write(k, 0, (86399980 + 20 * k) / 864e5 % 1, xlwt.easyxf(num_format_str="hh:mm:ss.000"))
    for column, value in enumerate(row):
        dated.write(k + 2, column + 1, value)
        clock.write(k, column + 1, value)
book.save("dated.xls")


def cell(value, **more):
    if isinstance(value, str):
        return TableCell(valuetype="string", stringvalue=value, **more)
    return TableCell(valuetype="float", value=value)


def add_sheet(name, rows):
    table = Table(name=name)
    for cells in rows:
        table.addElement(TableRow())
        for each in cells:
            table.lastChild.addElement(each)
    book.spreadsheet.addElement(table)


book = OpenDocumentSpreadsheet()
merged = [each for name in ["Cell A", "Cell B"] for each in [cell(name, numbercolumnsspanned=2), CoveredTableCell()]]
dates = [TableCell(valuetype="date", datevalue=moment.isoformat()) for moment in MOMENTS]
times = [TableCell(valuetype="time", timevalue=moment.strftime("PT%HH%MM%S.%fS")) for moment in MOMENTS]
header = [[TableCell(), *merged], map(cell, TITLES)]
add_sheet("Sheet", header + [[first, *map(cell, row)] for first, row in zip(dates, VALUES)])
add_sheet("Clock", [[first, *map(cell, row)] for first, row in zip(times, VALUES)])
book.save("dated.ods")
