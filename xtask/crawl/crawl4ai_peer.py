"""Crawl4AI, as a peer of the rendered crawl: `crawl4ai_peer.py CHROMIUM SEED PAGES OUT.jsonl`.

It is given every address, eight tabs and no rate limit.
"""

import asyncio
import json
import sys
from functools import partialmethod
from pathlib import Path

from crawl4ai import (
    AsyncWebCrawler,
    BrowserConfig,
    CacheMode,
    CrawlerRunConfig,
    SemaphoreDispatcher,
)
from playwright.async_api import BrowserType

TABS = 8

chromium, seed, pages, out = sys.argv[1:]
# Crawl4AI has no setting for the browser's program.
BrowserType.launch = partialmethod(BrowserType.launch, executable_path=chromium)


async def crawl() -> list[str]:
    urls = [f"{seed.rsplit('/', 1)[0]}/{number}" for number in range(int(pages))]
    config = CrawlerRunConfig(cache_mode=CacheMode.BYPASS, wait_for="css:h1", verbose=False)
    async with AsyncWebCrawler(config=BrowserConfig(verbose=False)) as crawler:
        results = await crawler.arun_many(urls, config=config, dispatcher=SemaphoreDispatcher(semaphore_count=TABS))
    return [json.dumps({"url": result.url, "content": str(result.markdown)}) + "\n" for result in results]


Path(out).write_text("".join(asyncio.run(crawl())))
