import re
from html import unescape
from html.parser import HTMLParser

from graphad_neo4j.views.report import report_html
from graphad_neo4j.views.source import ResultSource

HOSTILE = "</script><b>"


def html_of(result, *case_ids):
    return report_html(ResultSource(result), case_ids)


def articles(html):
    return dict(re.findall(r'<article class="case" id="(.*?)">(.*?)</article>', html, re.S))


def text_of(html):
    """What a reader sees, with single spaces."""
    html = re.sub(r"<(script|style)>.*?</\1>", "", html, flags=re.S)
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html)).split())


def tags_of(html):
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append(tag)
    parser.feed(html)
    return tags
