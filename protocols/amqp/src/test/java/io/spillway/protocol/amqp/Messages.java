package io.spillway.protocol.amqp;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillway.message.Address;
import io.spillway.message.Body;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MessageBuilder;
import io.spillway.protocol.amqp.codec.ValueBuffer;
import io.spillway.protocol.amqp.codec.ValueReader;
import io.spillway.protocol.amqp.message.InboundMessage;
import io.spillway.protocol.amqp.message.OutboundMessage;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.qpid.protonj2.buffer.ProtonBuffer;
import org.apache.qpid.protonj2.buffer.impl.ProtonByteArrayBuffer;
import org.apache.qpid.protonj2.codec.CodecFactory;
import org.apache.qpid.protonj2.codec.Decoder;

/** Short ways to take a message through each translation. */
final class Messages {
  private Messages() {}

  static byte[] encode(Object... sections) {
    var out = new ValueBuffer(64);
    Stream.of(sections).forEach(out::write);
    byte[] bytes = new byte[out.bytes().remaining()];
    out.bytes().get(bytes);
    return bytes;
  }

  static List<Object> decode(byte[] bytes) {
    ProtonBuffer in = new ProtonByteArrayBuffer(bytes).setWriteOffset(bytes.length);
    Decoder decoder = CodecFactory.getDecoder();
    List<Object> sections = new ArrayList<>();
    while (in.isReadable()) {
      sections.add(decoder.readObject(in, decoder.newDecoderState()));
    }
    return sections;
  }

  static EncodedMessage stored(byte[] bytes) {
    return EncodedMessage.parse(
        InboundMessage.translate(bytes, 0, bytes.length, Address.queue("q")).bytes());
  }

  /** Returns the bytes that an AMQP client is sent, gathered from small frames. */
  static byte[] sent(EncodedMessage stored) {
    var message = new OutboundMessage(stored, 1);
    ByteBuffer all = ByteBuffer.allocate((int) message.remaining());
    while (message.remaining() > 0) {
      List<ByteBuffer> slices = new ArrayList<>();
      assertThat(message.take(slices, 13)).isBetween(1, 13);
      slices.forEach(all::put);
    }
    return all.array();
  }

  static byte[] afterHeader(byte[] message) {
    var in = new ValueReader(message, 0, message.length);
    in.check(2);
    return Arrays.copyOfRange(message, in.position(), message.length);
  }

  /** Returns what a JMS client that received a message would send on. */
  static EncodedMessage withoutEnvelope(EncodedMessage stored) {
    return new MessageBuilder(stored.destination())
        .messageId(stored.messageId())
        .correlationId(stored.correlationId())
        .replyTo(stored.replyTo())
        .type(stored.type())
        .properties(stored.properties())
        .body(Body.of(stored))
        .build();
  }
}
