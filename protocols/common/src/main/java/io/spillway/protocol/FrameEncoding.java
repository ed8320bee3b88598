package io.spillway.protocol;

import io.netty.buffer.ByteBuf;
import io.spillway.link.BrokerException;
import org.jspecify.annotations.Nullable;

/** How one protocol's frames become bytes. */
public interface FrameEncoding<F> {
  /** Returns the size of the message that a frame carries, or 0. Any thread may call it. */
  int payloadBytes(F frame);

  /** Returns about how many bytes a frame has beside that. */
  int headBytes(F frame);

  /**
   * Writes a frame. One thread at a time calls it, in the order of sending. Once a frame has ended
   * the protocol, it may write nothing.
   *
   * @param large whether its payload had better not be copied
   * @return the rest of a large frame, which is to follow the buffer; null if all is in the buffer
   */
  @Nullable ByteBuf write(F frame, boolean large, ByteBuf buffer);

  /** Returns the frame that tells a client why its socket is being closed. */
  F farewell(BrokerException failure);
}
