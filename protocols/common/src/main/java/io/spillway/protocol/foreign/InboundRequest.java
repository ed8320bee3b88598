package io.spillway.protocol.foreign;

import io.spillway.link.BrokerException;
import io.spillway.link.WouldBlock;
import io.spillway.protocol.InboundAccount;

/**
 * One request's claim to an answer and to memory. A protocol adds the ways to answer it, each of
 * which ends with {@link #release}. Owned by the connection's executor.
 */
public abstract class InboundRequest {
  private final Wire<?> wire;
  private final boolean isSend;
  private final long arrivedNanos = System.nanoTime();
  private long heapBytes;
  private boolean hasWaited;

  /** Takes over what {@link InboundAccount#admitUnannounced} has admitted, which may be nothing. */
  protected InboundRequest(Wire<?> wire, long heapBytes, boolean isSend) {
    this.wire = wire;
    this.heapBytes = heapBytes;
    this.isSend = isSend;
  }

  /** Tells the client that the request has failed, and releases it. */
  public abstract void refuse(BrokerException failure);

  /**
   * Runs a part of the request's work, and refuses the request if the broker refuses that. A step
   * may throw {@link WouldBlock}, and is then run again.
   */
  public final void attempt(Runnable step) {
    try {
      step.run();
    } catch (BrokerException e) {
      refuse(e);
    } catch (WouldBlock e) {
      hasWaited = true;
      throw e;
    } catch (RuntimeException | Error e) {
      releaseNow();
      throw e;
    }
  }

  final long arrivedNanos() {
    return arrivedNanos;
  }

  final boolean hasWaited() {
    return hasWaited;
  }

  /** Gives back its memory, once the replies so far no longer hold their messages. */
  protected final void release() {
    wire.replies().afterEarlier(this::releaseNow);
  }

  /** Gives back the memory of a request that gets no answer. */
  public final void releaseNow() {
    if (heapBytes > 0) {
      wire.inbound().releaseUnannounced(heapBytes, isSend);
      heapBytes = 0;
    }
  }
}
