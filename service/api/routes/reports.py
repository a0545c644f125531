"""The daily report."""

from flask import Response

from service.api.calls import Call
from service.api.endpoints import Routes
from service.api.query_strings import DaysQuery
from service.api.spreadsheets import csv_download
from service.books.reports import DailyReport, DayFigures, DayTotals

routes = Routes("reports", "An app's figures, day by day.")


@routes.add(
    "GET",
    "/v1/reports/daily",
    reply=DailyReport,
    texts={"text/csv": "The `days`, or with `rows=totals` the `totals`, under a header row."},
    query=DaysQuery(),
    refusals=("projection_behind", "log_damaged"),
    always_long=True,
)
def get_daily_report(call: Call) -> DailyReport | Response:
    """Read the daily report

    Needs a key. Covers up to 366 whole UTC days. Has everything that happened before the request,
    or answers 503.
    """
    app, query = call.key().app.name, call.query
    as_json = call.wants("application/json", "text/csv") == "application/json"
    report = call.service.reports.daily(app, query.get("since"), query.get("until"))
    if as_json:
        return report
    if query["rows"] == "totals":
        return csv_download("daily-totals", DayTotals, iter(report.totals), [])
    return csv_download("daily", DayFigures, iter(report.days), ["room"])
