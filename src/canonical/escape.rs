//! Writing a string as canonical JSON. Text is searched a block at a time, and copied a run at a time.

use wide::u8x16;

const BLOCK: usize = 32;

pub(super) fn write_quoted(text: &str, out: &mut Vec<u8>) {
    let text = text.as_bytes();
    let (blocks, rest) = text.as_chunks::<BLOCK>();
    let mut last = [b' '; BLOCK];
    last[..rest.len()].copy_from_slice(rest);

    out.push(b'"');
    let mut written = 0;
    for (index, block) in blocks.iter().chain([&last]).enumerate() {
        let mut found = to_escape(block);
        while found != 0 {
            let at = index * BLOCK + found.trailing_zeros() as usize;
            out.extend_from_slice(&text[written..at]);
            write_escaped(text[at], out);
            written = at + 1;
            found &= found - 1;
        }
    }
    out.extend_from_slice(&text[written..]);
    out.push(b'"');
}

/// One bit for each byte that must be escaped, the first byte's lowest.
fn to_escape(block: &[u8; BLOCK]) -> u32 {
    let bits = |half: [u8; 16]| {
        let bytes = u8x16::from(half);
        let is_control = bytes.min(u8x16::splat(0x1f)).simd_eq(bytes);
        (is_control | bytes.simd_eq(u8x16::splat(b'"')) | bytes.simd_eq(u8x16::splat(b'\\'))).to_bitmask()
    };
    let (halves, _) = block.as_chunks();
    bits(halves[0]) | bits(halves[1]) << 16
}

fn write_escaped(byte: u8, out: &mut Vec<u8>) {
    let letter = match byte {
        b'"' | b'\\' => byte,
        0x08 => b'b',
        b'\t' => b't',
        b'\n' => b'n',
        0x0c => b'f',
        b'\r' => b'r',
        _ => {
            let digit = |nibble: u8| b"0123456789abcdef"[usize::from(nibble)];
            return out.extend_from_slice(&[b'\\', b'u', b'0', b'0', digit(byte >> 4), digit(byte & 15)]);
        }
    };
    out.extend_from_slice(&[b'\\', letter]);
}
