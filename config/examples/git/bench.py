import mylib


def tokenize(words):
    text = "some 12 words " * (words // 3)
    return lambda: mylib.tokenize(text)
