package io.spillway.protocol.openwire.codec;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufOutputStream;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.List;
import org.apache.activemq.command.ActiveMQDestination;
import org.apache.activemq.command.ActiveMQMessage;
import org.apache.activemq.command.Command;
import org.apache.activemq.command.CommandTypes;
import org.apache.activemq.command.ConsumerId;
import org.apache.activemq.command.MessageDispatch;
import org.apache.activemq.openwire.OpenWireFormat;
import org.apache.activemq.util.ByteSequence;
import org.jspecify.annotations.Nullable;

/**
 * Turns the server's commands into frames. They must be sent in the order in which they were
 * encoded, since later ones refer to the marshal cache. Used by one thread at a time.
 */
public final class CommandEncoder {
  /** A content from this size up is not copied into its frame. */
  private static final int WRAPPED_BYTES = 32 * 1024;

  private static final int USUAL_FRAME_BYTES = 256;

  /** In tight encoding: no response required, an exception, its class, not ASCII, its text. */
  private static final int FAILURE_FLAGS = 0b1_0110;

  /** What a marshaller is given for a content, so that the place for it can be found. */
  private static final byte[] PLACEHOLDER = {};

  private final WireFormat format;
  private final ByteBufAllocator allocator;
  private final OpenWireFormat marshaller;

  public CommandEncoder(WireFormat format, ByteBufAllocator allocator) {
    this.format = format;
    this.allocator = allocator;
    this.marshaller = new OpenWireFormat(format.version());
    try {
      marshaller.setPreferedWireFormatInfo(format.offer());
      marshaller.renegotiateWireFormat(format.offer());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    // The size is filled in here, or a frame in loose encoding would be copied once more.
    marshaller.setSizePrefixDisabled(true);
  }

  /** Returns the server's first frame, its {@code WireFormatInfo}. */
  public ByteBuf greeting() {
    try {
      ByteSequence frame = new OpenWireFormat(format.version()).marshal(format.offer());
      return Unpooled.wrappedBuffer(frame.getData(), frame.getOffset(), frame.getLength());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Appends a frame to a buffer. */
  public void encode(Command command, ByteBuf out) {
    marshal(command, new FrameOutput(out, null));
  }

  /** Returns a message's frame. A large content is wrapped, and stays in the heap. */
  public ByteBuf dispatch(
      ConsumerId consumer, ActiveMQDestination destination, Dispatchable outbound) {
    Dispatchable.Content content = outbound.content();
    int length = content == null ? 0 : content.bytes().remaining();
    if (content != null && length >= WRAPPED_BYTES) {
      SplitFrame frame =
          dispatchAround(consumer, destination, outbound.message(), content.counted(), length);
      return Unpooled.wrappedBuffer(
          frame.head(), Unpooled.wrappedBuffer(content.bytes()), frame.tail());
    }
    ByteBuf out = allocator.ioBuffer(USUAL_FRAME_BYTES + length);
    try {
      dispatch(consumer, destination, outbound, out);
      return out;
    } catch (RuntimeException e) {
      out.release();
      throw e;
    }
  }

  /** Appends a message's frame to a buffer, with a copy of its content. */
  public void dispatch(
      ConsumerId consumer, ActiveMQDestination destination, Dispatchable outbound, ByteBuf out) {
    ActiveMQMessage message = outbound.message();
    Dispatchable.Content content = outbound.content();
    if (content != null) {
      setPlaceholder(message, content.counted(), content.bytes().remaining());
    }
    marshal(dispatchOf(consumer, destination, message), new FrameOutput(out, content));
  }

  /** What comes before and after a content that the caller sends itself. Both are in the heap. */
  public record SplitFrame(ByteBuf head, ByteBuf tail) {}

  /** Returns a message's frame around a content of so many bytes. */
  public SplitFrame dispatchAround(
      ConsumerId consumer,
      ActiveMQDestination destination,
      ActiveMQMessage message,
      boolean counted,
      int contentBytes) {
    setPlaceholder(message, counted, contentBytes);
    ByteBuf both = Unpooled.buffer(USUAL_FRAME_BYTES);
    var out = new FrameOutput(both, null);
    marshal(dispatchOf(consumer, destination, message), out);
    ByteBuf head = Unpooled.buffer(out.contentAt + Integer.BYTES).writeBytes(both, out.contentAt);
    if (counted) {
      head.writeInt(contentBytes);
    }
    int size = Math.addExact(head.readableBytes() + both.readableBytes(), contentBytes);
    return new SplitFrame(head.setInt(0, size - Integer.BYTES), both);
  }

  /** Returns the answer to a command that has failed. */
  public ByteBuf failure(int correlationId, Failure failure) {
    ByteBuf out = beginFailure(CommandTypes.EXCEPTION_RESPONSE).writeInt(correlationId);
    writeException(failure, out);
    return out.setInt(0, out.readableBytes() - Integer.BYTES);
  }

  /** Returns a failure that answers no command. The client tells its {@code ExceptionListener}. */
  public ByteBuf connectionError(Failure failure) {
    ByteBuf out = beginFailure(CommandTypes.CONNECTION_ERROR);
    writeException(failure, out);
    writeLooseFlag(false, out); // No connection id.
    return out.setInt(0, out.readableBytes() - Integer.BYTES);
  }

  /** Failures are written here, since the marshallers can only name a class that we have. */
  private ByteBuf beginFailure(byte type) {
    ByteBuf out = allocator.ioBuffer(USUAL_FRAME_BYTES).writeInt(0).writeByte(type);
    if (format.tight()) {
      out.writeByte(1).writeByte(FAILURE_FLAGS);
    }
    out.writeInt(0); // The command's own id.
    writeLooseFlag(false, out);
    return out;
  }

  private void writeException(Failure failure, ByteBuf out) {
    writeLooseFlag(true, out);
    for (String text : List.of(failure.kind().className(format), failure.text())) {
      ByteBuffer bytes = ModifiedUtf8.encode(text);
      writeLooseFlag(true, out);
      out.writeShort(bytes.remaining()).writeBytes(bytes);
    }
  }

  private void writeLooseFlag(boolean flag, ByteBuf out) {
    if (!format.tight()) {
      out.writeBoolean(flag);
    }
  }

  private static void setPlaceholder(ActiveMQMessage message, boolean counted, int bytes) {
    message.setContent(new ByteSequence(PLACEHOLDER, 0, bytes + (counted ? Integer.BYTES : 0)));
  }

  private static MessageDispatch dispatchOf(
      ConsumerId consumer, ActiveMQDestination destination, ActiveMQMessage message) {
    var dispatch = new MessageDispatch();
    dispatch.setConsumerId(consumer);
    dispatch.setDestination(destination);
    dispatch.setMessage(message);
    dispatch.setRedeliveryCounter(message.getRedeliveryCounter());
    return dispatch;
  }

  private void marshal(Command command, FrameOutput output) {
    ByteBuf out = output.buffer();
    int start = out.writerIndex();
    out.writeInt(0);
    try {
      marshaller.marshal(command, output);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    out.setInt(start, out.writerIndex() - start - Integer.BYTES);
  }

  /** Writes the content in place of its placeholder, or without one notes where it belongs. */
  private static final class FrameOutput extends ByteBufOutputStream {
    private final Dispatchable.@Nullable Content content;
    private int contentAt;

    FrameOutput(ByteBuf out, Dispatchable.@Nullable Content content) {
      super(out);
      this.content = content;
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      if (bytes != PLACEHOLDER) {
        super.write(bytes, offset, length);
      } else if (content == null) {
        contentAt = buffer().writerIndex();
      } else {
        ByteBuffer source = content.bytes();
        if (content.counted()) {
          writeInt(source.remaining());
        }
        super.write(source.array(), source.arrayOffset() + source.position(), source.remaining());
      }
    }
  }
}
