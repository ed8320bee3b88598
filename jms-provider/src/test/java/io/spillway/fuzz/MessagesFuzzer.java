package io.spillway.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.message.EncodedMessage;
import io.spillway.message.MalformedMessageException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Bytes that pass for a message can be read in full, and any others are refused as malformed. */
public final class MessagesFuzzer {
  private MessagesFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    EncodedMessage message;
    try {
      message = EncodedMessage.parse(input);
    } catch (MalformedMessageException refused) {
      return;
    }
    assertThat(message.priority()).isBetween(0, 9);
    EncodedMessage copy = EncodedMessage.parse(message.amend(Set.of(), Map.of()).build().bytes());
    assertThat(contentOf(copy))
        .usingRecursiveComparison()
        .withEqualsForType(Double::equals, Double.class) // The default has NaN unequal to itself.
        .withEqualsForType(Float::equals, Float.class)
        .isEqualTo(contentOf(message));
    message
        .properties()
        .forEach((name, value) -> assertThat(message.property(name)).isEqualTo(value));
  }

  private static List<Object> contentOf(EncodedMessage message) {
    Object body =
        switch (message.bodyType()) {
          case TEXT -> message.textBody();
          case MAP -> message.mapBody();
          case STREAM -> message.streamBody();
          default -> message.bodyLength();
        };
    return Arrays.asList(
        message.destination(),
        message.replyTo(),
        message.messageId(),
        message.correlationId(),
        message.type(),
        message.groupId(),
        body);
  }
}
