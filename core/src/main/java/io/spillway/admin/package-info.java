/**
 * The admin interface: what a broker is doing, why a message is not moving, and the means to put it
 * right. It is the same embedded and remote, and the command line, JMX and HTTP all go through it.
 */
@NullMarked
package io.spillway.admin;

import org.jspecify.annotations.NullMarked;
