"""Replaces home/models.py in a new Wagtail project: a page type with rich text."""

from wagtail.fields import RichTextField
from wagtail.models import Page


class HomePage(Page):  # type: ignore[misc]
    """The project's front page, under which notices are added."""

    subpage_types = ("home.Notice",)


class Notice(Page):  # type: ignore[misc]
    """A title and a body."""

    body = RichTextField(blank=True)
    content_panels = (*Page.content_panels, "body")
