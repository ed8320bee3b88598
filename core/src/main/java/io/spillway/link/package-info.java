/**
 * The broker interface: all that the JMS objects know of a broker. In-process clients call the
 * broker through it directly; it is shaped so that a network can carry it too.
 */
@NullMarked
package io.spillway.link;

import org.jspecify.annotations.NullMarked;
