package io.spillway.remote;

import io.spillway.config.AckSync;
import io.spillway.config.BrokerUrl;
import io.spillway.link.BrokerLink;
import io.spillway.link.Delivery;
import io.spillway.link.SessionLink;
import io.spillway.link.SessionProgress;
import io.spillway.message.Address;
import io.spillway.message.CompactId;
import io.spillway.message.EncodedMessage;
import io.spillway.message.MessageBuilder;
import io.spillway.wire.Frame;
import io.spillway.wire.FrameWriter;
import io.spillway.wire.Op;
import io.spillway.wire.Protocol;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A loopback server that confirms every request, and can drop its connection at a chosen frame. */
final class StubBroker implements AutoCloseable {
  private final ServerSocket server;
  private final List<AutoCloseable> resources = new CopyOnWriteArrayList<>();
  private final List<Op> received = new CopyOnWriteArrayList<>();
  private final List<Long> sendNumbers = new CopyOnWriteArrayList<>();
  private final AtomicReference<@Nullable Op> dropAt = new AtomicReference<>();
  private final AtomicReference<@Nullable Op> garbleAt = new AtomicReference<>();
  private volatile String storeId = UUID.randomUUID().toString();
  private volatile UUID runId = UUID.randomUUID();
  private volatile SessionProgress ledger = SessionProgress.NONE;
  private volatile boolean ledgerIsNew;

  StubBroker() {
    try {
      server = new ServerSocket(0, 8, InetAddress.getLoopbackAddress());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    resources.add(server);
    start(this::acceptAll);
  }

  String url() {
    return "tcp://127.0.0.1:" + server.getLocalPort();
  }

  /** Returns the kinds of frame that have arrived since the login, over all connections. */
  List<Op> received() {
    return received;
  }

  List<Long> sendNumbers() {
    return sendNumbers;
  }

  /** Closes the connection, without a reply, when the next frame of this kind arrives. */
  void dropAt(Op op) {
    dropAt.set(op);
  }

  /** Answers the next frame of this kind with a failure that lacks its fields. */
  void garbleAt(Op op) {
    garbleAt.set(op);
  }

  /** Sets what the sessions that are opened from now on are told about their ledger. */
  void setLedger(long done, long failed, boolean isNew) {
    ledger = new SessionProgress(done, failed);
    ledgerIsNew = isNew;
  }

  void pretendToRestart() {
    runId = UUID.randomUUID();
  }

  void pretendToHaveOtherData() {
    storeId = UUID.randomUUID().toString();
    pretendToRestart();
  }

  /** Opens a link that does not fail over. */
  RemoteLink connect() {
    var link =
        (RemoteLink) new RemoteConnector(BrokerUrl.parse(url())).connect(null, null, why -> {});
    resources.add(link::abandon);
    return link;
  }

  SessionLink openFailoverSession(SessionLink.Mode mode) {
    BrokerLink link =
        new RemoteConnector(BrokerUrl.parse("failover:(" + url() + ")"))
            .connect(null, null, why -> {});
    resources.add(0, link);
    return link.openSession(mode);
  }

  static EncodedMessage message(long sequence, boolean persistent) {
    return new MessageBuilder(Address.queue("q"))
        .compactId(new CompactId(1, sequence))
        .persistent(persistent)
        .build();
  }

  static Delivery delivery(long key, int deliveryCount) {
    return new Delivery(1, key, message(key, true), deliveryCount);
  }

  private static void start(Runnable task) {
    var thread = new Thread(task, "stub-broker");
    thread.setDaemon(true);
    thread.start();
  }

  private void acceptAll() {
    try {
      while (true) {
        Socket socket = server.accept();
        resources.add(socket);
        start(() -> serve(socket));
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }

  private void serve(Socket socket) {
    try (socket) {
      socket.setTcpNoDelay(true);
      var in = new DataInputStream(socket.getInputStream());
      OutputStream out = socket.getOutputStream();
      in.skipNBytes(Protocol.GREETING_BYTES);
      out.write(Protocol.greeting());
      while (true) {
        int headBytes = in.readInt();
        int payloadBytes = in.readInt();
        byte[] head = new byte[headBytes];
        in.readFully(head);
        var frame = new Frame(head, in.readNBytes(payloadBytes));
        FrameWriter reply = replyTo(frame);
        if (dropAt.compareAndSet(frame.op(), null)) {
          return;
        }
        if (frame.request() != 0) {
          out.write(reply.head(), 0, reply.headLength());
        }
      }
    } catch (IOException closed) {
      // The client has gone.
    }
  }

  private FrameWriter replyTo(Frame frame) {
    if (garbleAt.compareAndSet(frame.op(), null)) {
      return FrameWriter.answering(frame, Op.FAILURE);
    }
    FrameWriter reply = FrameWriter.answering(frame, Op.REPLY);
    if (frame.op() == Op.LOGIN) {
      return reply
          .putText(storeId)
          .putId(runId)
          .putInt(1 << 20)
          .putChoice(AckSync.EXPLICIT)
          .putInt(0);
    }
    received.add(frame.op());
    if (frame.op() == Op.OPEN_SESSION) {
      reply.putLong(ledger.done()).putLong(ledger.failed()).putFlag(ledgerIsNew);
    } else if (frame.op() == Op.SEND) {
      frame.readFlag();
      sendNumbers.add(frame.readLong());
      reply.putFlag(true);
    }
    return reply;
  }

  @Override
  public void close() {
    for (AutoCloseable resource : resources) {
      try {
        resource.close();
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    }
  }
}
