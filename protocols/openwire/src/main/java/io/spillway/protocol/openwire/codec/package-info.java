/**
 * OpenWire's frames. ActiveMQ's marshallers write them. They are read here, into ActiveMQ's command
 * classes, since its own reader allocates what a frame claims and constructs the classes it names.
 */
@NullMarked
package io.spillway.protocol.openwire.codec;

import org.jspecify.annotations.NullMarked;
