//! Walks the XML in a chunk, which recorders seldom write to the letter.

use std::ops::Range;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, escape};

pub struct Element<'a> {
    start: BytesStart<'a>,
    xml: &'a [u8],
    /// Where it stands with its tags, and without them.
    pub outer: Range<usize>,
    pub inner: Range<usize>,
}

impl Element<'_> {
    /// Without a namespace.
    pub fn name(&self) -> &str {
        let name = self.start.name().0;
        name.rsplit(':').next().unwrap_or(name)
    }

    pub fn text(&self) -> String {
        let text = String::from_utf8_lossy(&self.xml[self.inner.clone()]);
        let text = text.trim();
        match text.strip_prefix("<![CDATA[").and_then(|text| text.strip_suffix("]]>")) {
            Some(literal) => literal.into(),
            None => escape::unescape(text).map_or(text.into(), Into::into),
        }
    }

    pub fn attribute(&self, name: &str) -> Option<String> {
        Some(self.start.try_get_attribute(name).ok()??.value.into())
    }
}

/// Shows each element as it ends, so children come before their parent. Stops at what it cannot parse.
pub fn walk(xml: &[u8], mut visit: impl FnMut(&Element)) {
    // Older recorders write Latin-1. A stand-in of one byte keeps every position.
    let mut text = String::new();
    for part in xml.utf8_chunks() {
        text.push_str(part.valid());
        text.extend(part.invalid().iter().map(|_| '?'));
    }
    let first = text.find('<').unwrap_or(0);
    let (mut reader, mut open) = (Reader::from_str(&text[first..]), Vec::new());
    reader.config_mut().allow_dangling_amp = true;
    loop {
        let before = first + reader.buffer_position() as usize;
        let event = reader.read_event();
        let after = first + reader.buffer_position() as usize;
        match event {
            Ok(Event::Start(start)) => open.push((start, before, after)),
            Ok(Event::Empty(start)) => visit(&Element { start, xml, outer: before..after, inner: after..after }),
            Ok(Event::End(_)) => {
                if let Some((start, outer, inner)) = open.pop() {
                    visit(&Element { start, xml, outer: outer..after, inner: inner..before });
                }
            }
            Ok(Event::Eof) | Err(_) => return,
            Ok(_) => {}
        }
    }
}
