"""Reads a report without a browser."""

import base64
import xml.etree.ElementTree as ET
from html.parser import HTMLParser


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.headings, self.rows, self.text = [], [], [], [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for name, value in attrs if name in ("src", "href")]
        if tag == "tr":
            self.rows.append([])

    def handle_data(self, data):
        self.text += data
        if data.strip() and self.tags[-1] == "h3":
            self.headings.append(data)
        if data.strip() and self.tags[-1] == "td":
            self.rows[-1].append(data)

    def figure_texts(self):
        images = [link.partition(",")[2] for link in self.links if link.startswith("data:")]
        return {text for i in images for text in ET.fromstring(base64.b64decode(i)).itertext()}
