#!/bin/sh
# Puts the jars of pom.xml in .cache/kafka, and installs Java and Maven if they are missing.
set -eu
cd "$(dirname "$0")/../.."

# Kafka 4 needs Java 17, and Ubuntu 22.04's default is older.
if ! java -version 2>&1 | grep -Eq 'version "(1[7-9]|[2-9][0-9])'; then
  . /etc/os-release
  runtime=default-jre-headless
  [ "${VERSION_ID:-}" != 22.04 ] || runtime=openjdk-17-jre-headless
  scripts/install-packages.sh "/usr/lib/jvm/none:$runtime"
fi

if ! cmp -s scripts/cluster/pom.xml .cache/kafka/pom.xml; then
  scripts/install-packages.sh mvn:maven
  echo "Fetching Kafka's jars with Maven into .cache/kafka/"
  rm -rf .cache/kafka
  mvn -q -B -f scripts/cluster/pom.xml -DoutputDirectory="$PWD/.cache/kafka" \
    org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies
  cp scripts/cluster/pom.xml .cache/kafka/
fi
