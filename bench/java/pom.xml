<!-- Only names the jars that the Java jobs need. -->
<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>mrjoin</groupId>
  <artifactId>bench</artifactId>
  <version>0</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-client-runtime</artifactId>
      <version>3.4.2</version>
    </dependency>
  </dependencies>
</project>
