package io.spillway.protocol.openwire;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.spillway.link.BrokerException;
import io.spillway.protocol.FrameEncoding;
import io.spillway.protocol.ServedSocket;
import io.spillway.protocol.openwire.codec.CommandEncoder;
import io.spillway.protocol.openwire.codec.Failure;
import io.spillway.protocol.openwire.codec.WireFormat;
import org.apache.activemq.command.Command;
import org.jspecify.annotations.Nullable;

/** The way back to one client. Safe for several threads. */
final class ClientSocket extends ServedSocket<Outbound> {
  private final Channel channel;
  private final Encoding encoding;

  private static final class Encoding implements FrameEncoding<Outbound> {
    private static final int USUAL_HEAD_BYTES = 96;

    /** Null until the client has said how frames are to be encoded. */
    private volatile @Nullable CommandEncoder encoder;

    @Override
    public int payloadBytes(Outbound frame) {
      return frame instanceof Outbound.Dispatch dispatch ? dispatch.bytes() : 0;
    }

    @Override
    public int headBytes(Outbound frame) {
      return USUAL_HEAD_BYTES;
    }

    @Override
    public @Nullable ByteBuf write(Outbound frame, boolean large, ByteBuf buffer) {
      if (encoder == null) {
        return null;
      }
      if (frame instanceof Outbound.Dispatch one) {
        if (large) {
          return encoder.dispatch(one.consumer(), one.destination(), one.message());
        }
        encoder.dispatch(one.consumer(), one.destination(), one.message(), buffer);
      } else if (frame instanceof Outbound.Plain plain) {
        encoder.encode(plain.command(), buffer);
      } else if (frame instanceof Outbound.Refused refused) {
        append(encoder.failure(refused.commandId(), refused.failure()), buffer);
      } else if (frame instanceof Outbound.Unanswered error) {
        append(encoder.connectionError(error.failure()), buffer);
      } else {
        append(encoder.greeting(), buffer);
      }
      return null;
    }

    private static void append(ByteBuf frame, ByteBuf buffer) {
      try {
        buffer.writeBytes(frame);
      } finally {
        frame.release();
      }
    }

    @Override
    public Outbound farewell(BrokerException failure) {
      return new Outbound.Unanswered(Failure.of(failure));
    }
  }

  ClientSocket(Channel channel) {
    this(channel, new Encoding());
  }

  private ClientSocket(Channel channel, Encoding encoding) {
    super(channel, encoding);
    this.channel = channel;
    this.encoding = encoding;
  }

  /** Answers the client's first frame. Called on the event loop. */
  void greet(WireFormat format) {
    encoding.encoder = new CommandEncoder(format, channel.alloc());
    out().add(new Outbound.Greeting());
  }

  void send(Command command) {
    out().send(new Outbound.Plain(command));
  }
}
