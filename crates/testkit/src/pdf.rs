//! Small PDFs written by hand, so that a test says exactly what is drawn where.

/// Draws `words` in 10 point Helvetica, `x` points from the left and `y` from the top.
pub fn text(x: u32, y: u32, words: &str) -> String {
    styled("Sans", 10, x, y, words)
}

/// Draws `words` in the font `Sans` or `Mono`.
pub fn styled(font: &str, size: u32, x: u32, y: u32, words: &str) -> String {
    let escaped = words.replace('\\', "\\\\").replace('(', "\\(").replace(')', "\\)");
    format!("BT /{font} {size} Tf {x} {} Td ({escaped}) Tj ET\n", 792 - y)
}

/// Draws cells row by row, at these distances from the left edge.
pub fn cells(xs: &[u32], top: u32, pitch: usize, rows: &[&[&str]]) -> String {
    let row = |(y, row): (u32, &&[&str])| xs.iter().zip(*row).map(|(x, cell)| text(*x, y, cell)).collect::<String>();
    (top..).step_by(pitch).zip(rows).map(row).collect()
}

/// Draws a red and a blue pixel as one image, 200 by 100 points large, in the top left corner.
pub const IMAGE: &str = "q 200 0 0 100 0 692 cm BI /W 2 /H 1 /CS /RGB /BPC 8 /F /AHx ID ff00000000ff> EI Q\n";

/// A letter-sized document with one page for each content stream.
pub fn document(pages: &[impl AsRef<str>]) -> Vec<u8> {
    document_with(pages, "", &[])
}

/// A [`document`] whose pages have `entries` in their dictionaries, and whose `objects` are numbered from 3.
pub fn document_with(pages: &[impl AsRef<str>], entries: &str, objects: &[&[u8]]) -> Vec<u8> {
    let first = 3 + objects.len();
    let kids: String = (0..pages.len()).map(|page| format!("{} 0 R ", first + 2 * page)).collect();
    let font = |name: &str| format!("<< /Type /Font /Subtype /Type1 /BaseFont /{name} /Encoding /WinAnsiEncoding >>");
    let inherited = format!(
        "/MediaBox [0 0 612 792] /Resources << /Font << /Sans {} /Mono {} >> >>",
        font("Helvetica"),
        font("Courier")
    );
    let tree = format!("<< /Type /Pages /Kids [{kids}] /Count {} {inherited} >>", pages.len());
    let mut all = vec![b"<< /Type /Catalog /Pages 2 0 R >>".to_vec(), tree.into_bytes()];
    all.extend(objects.iter().map(|object| object.to_vec()));
    for content in pages {
        all.push(format!("<< /Type /Page /Parent 2 0 R /Contents {} 0 R {entries} >>", all.len() + 2).into_bytes());
        all.push(stream("", content.as_ref().as_bytes()));
    }
    let (mut file, mut table) = (b"%PDF-1.7\n".to_vec(), format!("xref\n0 {}\n0000000000 65535 f \n", all.len() + 1));
    for (index, object) in all.iter().enumerate() {
        table += &format!("{:010} 00000 n \n", file.len());
        file.extend([format!("{} 0 obj\n", index + 1).as_bytes(), object, b"\nendobj\n"].concat());
    }
    let trailer = format!("trailer\n<< /Size {} /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n", all.len() + 1, file.len());
    [file, table.into_bytes(), trailer.into_bytes()].concat()
}

/// A stream object with `entries` in its dictionary.
pub fn stream(entries: &str, data: &[u8]) -> Vec<u8> {
    [format!("<< /Length {} {entries} >>\nstream\n", data.len()).as_bytes(), data, b"\nendstream"].concat()
}
