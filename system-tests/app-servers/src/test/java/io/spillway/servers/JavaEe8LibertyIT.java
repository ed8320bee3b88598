package io.spillway.servers;

class JavaEe8LibertyIT extends ContainerContract {
  JavaEe8LibertyIT() {
    super(new JavaEe8Liberty());
  }
}
