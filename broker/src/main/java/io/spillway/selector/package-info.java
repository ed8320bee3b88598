/**
 * Message selectors. The {@code Lexer} and the {@code Parser} turn the text into an {@code
 * Expression} once; a {@link io.spillway.selector.Selector} then evaluates that against the headers
 * and properties of encoded messages, and tells the broker when an index can find its matches.
 */
@NullMarked
package io.spillway.selector;

import org.jspecify.annotations.NullMarked;
