package io.spillway.wire;

import org.jspecify.annotations.Nullable;

/**
 * The kinds of frame. Each comment gives the fields, and after an arrow those of the {@link
 * #REPLY}. The codes are part of the protocol.
 */
public enum Op {
  // From the client, for the connection

  /**
   * Token, user, password, whether the client knows body pointers → store id, run id,
   * maxMessageSize, ackSync, heartbeatTimeout, whether the broker knows them, its limits on bodies.
   */
  LOGIN(1),
  /** Answers a {@link #PING}. */
  PONG(2),
  /** Size, and optionally an upload →. Sets memory aside for large payloads. */
  RESERVE(3),
  /** →. Closes the connection in order. */
  CLOSE(4),
  /** Client id →. */
  CLAIM_CLIENT_ID(5),
  /** Kind, number → address, which depends only on the token and the number. */
  CREATE_TEMPORARY(6),
  /** Address →. */
  DELETE_TEMPORARY(7),
  /** Subscription name →. */
  UNSUBSCRIBE(8),
  /** Xid → vote. */
  XA_PREPARE(9),
  /** Xid, one phase →. */
  XA_COMMIT(10),
  /** Xid →. */
  XA_ROLLBACK(11),
  /** Xid →. */
  XA_FORGET(12),
  /** → nothing, after an {@link #ITEM} for each Xid. */
  XA_RECOVER(13),

  // From the client, for a session, which handles them in order

  /**
   * Mode, whether it has a ledger id, that id, whether it is for staging, whether it has a
   * redelivery policy, that policy → numbers done and failed, whether the ledger id is new, whether
   * the policy was taken.
   */
  OPEN_SESSION(32),
  /** →. */
  CLOSE_SESSION(33),
  /** Ends waits for room. It overtakes the session's other frames. */
  ABORT_WAITS(34),
  /** →. Does nothing, so its reply says that all before it is done. */
  SYNC(35),
  /** Address →. */
  CHECK_DESTINATION(36),
  /** Whether it is pipelined, number; message → whether the destination takes a stream. */
  SEND(37),
  /** Number →. */
  COMMIT(38),
  /** →. */
  ROLLBACK(39),
  /** Queue id, key, kind →. */
  ACKNOWLEDGE(40),
  /** →. */
  ACKNOWLEDGE_ALL(41),
  /** Queue id, key, seen →. */
  RELEASE(42),
  /** Queue id, key, the other connection's token, its session →. */
  TRANSFER(43),
  /** Xid, flags, timeout →. */
  XA_START(44),
  /** Xid, flags →. */
  XA_END(45),
  /** Address, selector, first key → nothing, after an {@link #ITEM} for each message. */
  BROWSE(46),
  /** Consumer, address, selector, noLocal, subscription name, durable, shared →. */
  OPEN_CONSUMER(47),
  /** Consumer →. */
  CLOSE_CONSUMER(48),
  /** Consumer, want, count. Grants credit for one batch, which {@link #FETCHED} ends. */
  FETCH(49),
  /** Consumer, number of prefetched messages delivered, number of them acknowledged. */
  DELIVERED(50),
  /** Consumer. Returns its prefetched messages, cancels its fetch, and begins its next epoch. */
  RETURN(51),
  /** Request. Ends that request's wait for room. It overtakes the session's other frames. */
  INTERRUPT(52),
  /** Producer, whether it has been opened, and if so its address. It has no reply. */
  PRODUCER(60),

  // From the broker

  /** A request's results. */
  REPLY(64),
  /** Reason, XA code, text. Without a request, it is about a streamed send or the connection. */
  FAILURE(65),
  /** One of a request's many results, before its reply. */
  ITEM(66),
  PING(67),
  /** Bytes, number. Gives send credit back, for the sends up to that number. */
  CREDIT(68),
  /** Consumer, epoch, milliseconds to live, queue id, key, delivery count; message. */
  MESSAGE(69),
  /** Consumer, epoch, whether more messages may be waiting. */
  FETCHED(70),
  /** Consumer. Asks for a {@link #RETURN}. */
  RECALL(71),
  /** Consumer, epoch, reason, XA code, text. Ends a fetch in place of {@link #FETCHED}. */
  FETCH_FAILED(72),

  // From the client, for the connection

  /** Whether the application has started the connection, or stopped it. It has no reply. */
  STARTED(96),
  /** The name of a method of the admin interface, its arguments → nothing; its outcome. */
  ADMIN(97),
  /** Upload, address, persistent →. Begins a body, under a number that the client chooses. */
  UPLOAD(98),
  /** Upload; bytes →. */
  UPLOAD_PIECE(99),
  /** Upload → pointer. */
  UPLOAD_FINISH(100),
  /** Upload. Lets go of a body, whether or not it was finished. It has no reply. */
  UPLOAD_CLOSE(101),
  /** Pointer, position, count → nothing; those bytes of the body. */
  READ_BODY(102);

  private static final @Nullable Op[] BY_CODE = new Op[256];

  static {
    for (Op op : values()) {
      BY_CODE[op.code] = op;
    }
  }

  private final int code;

  Op(int code) {
    this.code = code;
  }

  public int code() {
    return code;
  }

  static Op of(byte code) {
    Op op = BY_CODE[Byte.toUnsignedInt(code)];
    if (op == null) {
      throw new ProtocolViolationException("there is no frame of kind " + Byte.toUnsignedInt(code));
    }
    return op;
  }
}
