package io.spillway.protocol.openwire.codec;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufInputStream;
import io.netty.buffer.ByteBufOutputStream;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.ActiveMQQueue;
import org.apache.activemq.command.Command;
import org.apache.activemq.command.ConnectionId;
import org.apache.activemq.command.ConnectionInfo;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.MessageDispatch;
import org.apache.activemq.command.MessageId;
import org.apache.activemq.command.ProducerId;
import org.apache.activemq.command.SessionId;
import org.apache.activemq.command.WireFormatInfo;
import org.apache.activemq.openwire.OpenWireFormat;
import org.apache.activemq.openwire.OpenWireFormatFactory;
import org.jspecify.annotations.Nullable;

/** ActiveMQ's own codec as the client, joined to our decoder and encoder with no socket between. */
public final class ClassicPeer implements CommandDecoder.Sink {
  public static final int MAX_MESSAGE_BYTES = 1 << 20;
  public static final ConnectionId CONNECTION = new ConnectionId("ID:host-1-1:1");
  public static final SessionId SESSION = new SessionId(CONNECTION, 2);
  public static final ProducerId PRODUCER = new ProducerId(SESSION, 3);
  public static final ConsumerId CONSUMER = new ConsumerId(SESSION, 4);

  final CommandDecoder decoder = new CommandDecoder(this, MAX_MESSAGE_BYTES);
  final List<Object> seen = new ArrayList<>();
  final List<Integer> admitted = new ArrayList<>();
  private final ByteBuf transcript = Unpooled.buffer();
  private final OpenWireFormat client;
  private @Nullable CommandEncoder encoder;

  /** Exchanges greetings. */
  public ClassicPeer(Consumer<OpenWireFormatFactory> options) throws IOException {
    var factory = new OpenWireFormatFactory();
    options.accept(factory);
    client = (OpenWireFormat) factory.createWireFormat();
    feed(frameOf(client.getPreferedWireFormatInfo()));
    client.renegotiateWireFormat((WireFormatInfo) receive(encoder().greeting()));
  }

  public static ClassicPeer loggedIn(Consumer<OpenWireFormatFactory> options) throws IOException {
    var peer = new ClassicPeer(options);
    peer.send(new ConnectionInfo(CONNECTION));
    peer.decoder.loggedIn();
    return peer;
  }

  public static <M extends ActiveMQMessage> M addressed(M message) {
    message.setProducerId(PRODUCER);
    message.setMessageId(new MessageId(PRODUCER, 7));
    message.setDestination(new ActiveMQQueue("orders"));
    return message;
  }

  public CommandEncoder encoder() {
    return requireNonNull(encoder);
  }

  /** Returns what the server makes of a command. */
  public Object send(Command command) throws IOException {
    int before = seen.size();
    assertThat(feed(frameOf(command))).isTrue();
    assertThat(seen).hasSize(before + 1);
    return seen.get(before);
  }

  /** Returns what the client makes of one whole frame. */
  public Object receive(ByteBuf frame) throws IOException {
    var in = new DataInputStream(new ByteBufInputStream(frame));
    assertThat(frame.getInt(frame.readerIndex())).isEqualTo(frame.readableBytes() - Integer.BYTES);
    Object command = client.unmarshal(in);
    assertThat(frame.readableBytes()).isZero();
    frame.release();
    return command;
  }

  /** Returns a message as the client's application gets it. */
  public ActiveMQMessage deliver(Dispatchable outbound) throws IOException {
    ByteBuf frame = encoder().dispatch(CONSUMER, new ActiveMQQueue("orders"), outbound);
    var message = (ActiveMQMessage) ((MessageDispatch) receive(frame)).getMessage();
    message.setReadOnlyBody(true);
    return message;
  }

  /** Returns all that the client has sent. */
  public byte[] transcript() {
    return ByteBufUtil.getBytes(transcript);
  }

  byte[] frameOf(Command command) throws IOException {
    ByteBuf frame = Unpooled.buffer();
    client.marshal(command, new ByteBufOutputStream(frame));
    return ByteBufUtil.getBytes(frame);
  }

  boolean feed(byte[] bytes) {
    transcript.writeBytes(bytes);
    return decoder.decode(Unpooled.wrappedBuffer(bytes));
  }

  @Override
  public void negotiated(WireFormat format) {
    encoder = new CommandEncoder(format, UnpooledByteBufAllocator.DEFAULT);
  }

  @Override
  public boolean admit(int frameBytes, boolean isMessage) {
    admitted.add(frameBytes);
    return true;
  }

  @Override
  public void accept(Command command, int frameBytes) {
    seen.add(command);
  }

  @Override
  public void refuse(Refusal refusal, int frameBytes) {
    seen.add(refusal);
  }
}
