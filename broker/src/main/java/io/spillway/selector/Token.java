package io.spillway.selector;

/**
 * One word or symbol of a selector.
 *
 * @param text as written, except that a string or identifier has lost its quoting
 * @param start its index in the selector
 */
record Token(Kind kind, String text, int start) {
  enum Kind {
    IDENTIFIER,
    /** An identifier in double quotes, which may have any characters. */
    QUOTED,
    STRING,
    NUMBER,
    // The keywords run from NULL to ESCAPE, and are spelt like their constants.
    NULL,
    TRUE,
    FALSE,
    NOT,
    AND,
    OR,
    BETWEEN,
    LIKE,
    IN,
    IS,
    ESCAPE,
    COMPARISON,
    PLUS,
    MINUS,
    TIMES,
    /** A division or a remainder. */
    DIVIDE,
    OPEN,
    CLOSE,
    COMMA,
    END
  }
}
