SELECT r.name AS route, sum(b.passengers) AS passengers, sum(b.fare) AS revenue
FROM sales.main.bookings b
JOIN fleet.main.routes r ON r.id = b.route_id
WHERE b.sails_on BETWEEN '2024-06-01' AND '2024-08-31'
GROUP BY r.name
ORDER BY revenue DESC
LIMIT 5;
