ascii_lowercase = "".join(map(chr, range(ord("a"), ord("z") + 1)))
ascii_uppercase = ascii_lowercase.upper()
ascii_letters = ascii_lowercase + ascii_uppercase
digits = "0123456789"
hexdigits = digits + "abcdefABCDEF"
punctuation = "".join(sign for sign in map(chr, range(33, 127)) if not sign.isalnum())
whitespace = " \t\n\r\x0b\x0c"
printable = digits + ascii_letters + punctuation + whitespace


def capwords(text: str) -> str:
    return " ".join(word.capitalize() for word in text.split())
