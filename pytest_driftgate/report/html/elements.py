"""Building blocks of the page. It is a tree until the last step, so no text can become markup."""

from collections.abc import Iterable, Sequence
from xml.etree.ElementTree import Element

from pytest_driftgate.report.lines import visible

Child = Element | str | None


def tag(name: str, /, *children: Child, **attributes: str) -> Element:
    """`name` may end in classes, as in `span.badge.blocked`. A child that is None is left out."""
    name, *classes = name.split(".")
    element = Element(name, {key: visible(value) for key, value in attributes.items()})
    if classes:
        element.set("class", " ".join(classes))
    for child in children:
        if isinstance(child, Element):
            element.append(child)
        elif child is not None and len(element):
            element[-1].tail = (element[-1].tail or "") + visible(child)
        elif child is not None:
            element.text = (element.text or "") + visible(child)
    return element


def badge(text: str, standing: str) -> Element:
    return tag(f"span.badge.{standing}", text)


def table(columns: Sequence[str], rows: Iterable[Sequence[Child]]) -> Element:
    head = tag("thead", tag("tr", *(tag("th", column, scope="col") for column in columns)))
    body = tag("tbody", *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows))
    return tag("div.scrolls", tag("table", head, body))


def listed(title: str, items: Sequence[str], *, folded: bool = False) -> Element | None:
    if not items:
        return None
    shown = {} if folded else {"open": ""}
    return tag("details", tag("summary", f"{title} ({len(items)})"), tag("ul", *(tag("li", i) for i in items)), **shown)


def source_line(number: int, *content: Child, **attributes: str) -> Element:
    return tag("div.line", tag("span.number", str(number)), tag("span.text", *content), **attributes)
