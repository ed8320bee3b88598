/**
 * Translates between ActiveMQ Classic's messages and destinations, and Spillway's. A message is
 * stored in Spillway's encoding, so that every protocol and every tool can read it.
 */
@NullMarked
package io.spillway.protocol.openwire.message;

import org.jspecify.annotations.NullMarked;
