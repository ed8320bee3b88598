package io.spillway.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.message.Address;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MessageBuilder;
import io.spillway.selector.Selector;
import io.spillway.selector.SelectorSyntaxException;
import java.nio.charset.StandardCharsets;
import java.util.Map;

/** Any text is a selector that can be evaluated, or is refused with a position within it. */
public final class SelectorsFuzzer {
  private static final EncodedMessage MESSAGE =
      new MessageBuilder(Address.queue("q"))
          .correlationId("c")
          .properties(Map.of("a", 5, "b", "text", "c", 1.5f, "d", true, "e", Long.MIN_VALUE))
          .build();

  private SelectorsFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    String text = new String(input, StandardCharsets.UTF_8);
    Selector selector;
    try {
      selector = Selector.compile(text);
    } catch (SelectorSyntaxException e) {
      assertThat(e.position()).isBetween(0, text.length() + 1);
      return;
    }
    if (selector.matches(MESSAGE, 1)) {
      selector
          .equality()
          .ifPresent(
              equality ->
                  assertThat(equality.valueHashes())
                      .contains(equality.identifier().hashOf(MESSAGE).orElseThrow()));
    }
  }
}
