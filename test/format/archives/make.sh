#!/bin/sh
# Writes the archives in this folder with Info-ZIP. Node's zip writer cannot make these.
set -eu
cd "$(dirname "$0")"
rm -f ./*.zip
printf 'id,a\n1,x\n2,x\n3,x\n4,x\n5,x\n' > a.csv
ln -s a.csv link.csv
zip -qX --force-zip64 zip64.zip a.csv
cat a.csv | zip -qX - - | cat > streamed.zip
zip -qX --password example encrypted.zip a.csv
zip -qX --symlinks link.zip link.csv
rm a.csv link.csv
