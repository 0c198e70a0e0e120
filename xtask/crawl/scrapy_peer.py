"""Scrapy with trafilatura, as a peer of the crawl benchmark: `scrapy_peer.py SEED OUT.jsonl`."""

import sys
from collections.abc import AsyncIterator, Iterator
from typing import Any

import scrapy
import trafilatura
from scrapy.crawler import CrawlerProcess

seed, out = sys.argv[1:]


class Docs(scrapy.Spider):  # type: ignore[misc, unused-ignore]
    """Follows every link, and keeps each page's main content as Markdown."""

    name = "docs"

    async def start(self) -> AsyncIterator[Any]:
        # Unlike start_urls, this counts as seen, so the first page is not fetched twice.
        yield scrapy.Request(seed)

    def parse(self, response: Any) -> Iterator[Any]:
        yield {"url": response.url, "content": trafilatura.extract(response.text, output_format="markdown")}
        yield from response.follow_all(css="a")


process = CrawlerProcess(
    {
        "CONCURRENT_REQUESTS": 32,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 32,
        "DOWNLOAD_DELAY": 0,
        "LOG_LEVEL": "ERROR",
        "TELNETCONSOLE_ENABLED": False,
        "FEEDS": {out: {"format": "jsonlines", "overwrite": True}},
    }
)
process.crawl(Docs)
process.start()
