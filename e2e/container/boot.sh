#!/bin/sh
# Plays the add-on's container in a mount namespace of its own: a root that has
# the machine's programs, the image's files, /data, and real s6 over the service.
# s6-overlay itself is not packaged, so with-contenv is a stand-in, and s6-svscan
# runs the service's directory as s6-rc would.
#
# boot.sh DIR ROOTFS BINARY [DATA_SIZE]
set -eu
dir=$1 root=$1/root
mkdir -p "$root"
mount -t tmpfs -o mode=755 root "$root"
cd "$root"
mkdir -p command data dev etc opt/hearthgate proc run/s6 run/service tmp usr
chmod 1777 tmp
for shared in usr dev proc; do mount --rbind "/$shared" "$shared"; done
for name in bin sbin lib lib64; do
  if [ -L "/$name" ]; then
    cp -P "/$name" .
  elif [ -d "/$name" ]; then
    mkdir "$name" && mount --rbind "/$name" "$name"
  fi
done
if [ -n "${4:-}" ]; then mount -t tmpfs -o "size=$4,mode=755" data data; else mount --bind "$dir/data" data; fi

cp -R "$2/." .
cp "$3" opt/hearthgate/hearthgate
cp -R "$dir/environment" run/s6/container_environment
chmod -R a+rX run/s6 # as s6-overlay leaves it
printf '#!/bin/sh\nexec s6-envdir /run/s6/container_environment "$@"\n' >command/with-contenv
chmod +x command/with-contenv
for service in etc/s6-overlay/s6-rc.d/user/contents.d/*; do
  cp -R "etc/s6-overlay/s6-rc.d/${service##*/}" run/service/
done
exec env -i PATH=/usr/bin:/bin:/usr/sbin:/sbin chroot . s6-svscan /run/service
