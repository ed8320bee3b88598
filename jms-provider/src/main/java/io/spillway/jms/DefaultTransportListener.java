package io.spillway.jms;

/** A listener that does nothing, for code that extends ActiveMQ Classic's class of this name. */
public class DefaultTransportListener implements TransportListener {
  public DefaultTransportListener() {}
}
