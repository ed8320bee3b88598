package io.spillway.protocol.openwire.codec;

import org.apache.activemq.command.ActiveMQQueue;

/**
 * Stands for a destination whose name is too long, or lists too many others. Classic's classes
 * would make an object of each member. The frame is read to its end, so that only its command need
 * be refused.
 */
public final class OversizedDestination extends ActiveMQQueue {
  private static final long serialVersionUID = 1L;

  public OversizedDestination() {
    super("oversized");
  }
}
